//! Takes turns by the time that each member has had, not by the number of its jobs.

use std::time::Duration;

pub struct Member<K, V> {
    pub key: K,
    pub value: V,
    used: Duration,
}

pub struct Rota<K, V> {
    /// In the order in which they joined, which settles a tie.
    pub members: Vec<Member<K, V>>,
    /// What the last one chosen had used. Nobody counts as having used less, so a newcomer goes
    /// next and an idle member saves up nothing.
    floor: Duration,
}

impl<K, V> Default for Rota<K, V> {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            floor: Duration::ZERO,
        }
    }
}

impl<K: PartialEq, V: Default> Rota<K, V> {
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.members.iter().map(|member| &member.value)
    }

    pub fn find(&mut self, key: &K) -> Option<&mut Member<K, V>> {
        self.members.iter_mut().find(|member| member.key == *key)
    }

    pub fn join(&mut self, key: K) -> &mut V {
        let index = self.members.iter().position(|member| member.key == key);
        let index = index.unwrap_or_else(|| {
            self.members.push(Member {
                key,
                value: V::default(),
                used: self.floor,
            });
            self.members.len() - 1
        });
        &mut self.members[index].value
    }

    /// The position of the ready member that has had the least time.
    pub fn choose(&mut self, is_ready: impl Fn(&Member<K, V>) -> bool) -> Option<usize> {
        let ready = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| is_ready(member));
        let (index, chosen) = ready.min_by_key(|(_, member)| member.used)?;
        self.floor = self.floor.max(chosen.used);
        Some(index)
    }

    pub fn charge(&mut self, key: &K, time: Duration) -> Option<&mut V> {
        let floor = self.floor;
        let member = self.find(key)?;
        member.used = member.used.max(floor) + time;
        Some(&mut member.value)
    }

    /// An idle member stays while it is ahead of those that wait, or a pause would clear its debt.
    pub fn forget(&mut self, is_idle: impl Fn(&V) -> bool) {
        let anyone_waits = !self.values().all(&is_idle);
        let owes = |member: &Member<K, V>| anyone_waits && member.used > self.floor;
        self.members
            .retain(|member| !is_idle(&member.value) || owes(member));
    }
}
