//! One module a command.

mod age;
mod batch;
mod bench;
mod exchange;
mod hash;
mod hash_to_curve;
mod hpke;
mod jwt;
mod key_files;
mod keys;
mod lab;
mod login;
mod manual;
mod matching;
mod multiply;
mod oprf;
mod point;
mod pseudonymize;
mod roles;
mod shared;
mod signature;
mod ssh_agent;
mod status;
mod tokens;
mod top;

use clap::Subcommand;

use crate::args::Globals;
use crate::failure::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Hash files, or each line of one, with SHA-2 or SHA-3; or check a list of digests
    Hash(hash::Hash),
    /// Hash a message, or each line of a file, to a point (RFC 9380)
    HashToCurve(hash_to_curve::HashToCurve),
    /// Make a private key file, and print its public key
    Keygen(key_files::Keygen),
    /// Print the public key of a key file or a stored key
    Pubkey(key_files::Pubkey),
    /// Sign a file
    Sign(signature::Sign),
    /// Check a file's signature
    Verify(signature::Verify),
    /// Issue JSON Web Tokens
    #[command(subcommand)]
    Jwt(jwt::Jwt),
    /// Compute a Diffie-Hellman shared secret
    Exchange(exchange::Exchange),
    /// Write points as bytes that look random, and read them back
    #[command(subcommand)]
    Point(point::Point),
    /// Encrypt to a public key, and decrypt (RFC 9180)
    #[command(subcommand)]
    Hpke(Box<hpke::Hpke>),
    /// Let age decrypt with a stored x25519 key
    #[command(subcommand)]
    Age(age::Age),
    /// Let ssh and git sign with stored keys
    SshAgent(ssh_agent::SshAgent),
    /// Find the identifiers that two parties share, and show neither the other's list
    #[command(subcommand)]
    Match(matching::Match),
    /// Replace columns of a table with pseudonyms, or move those to a new key version
    Pseudonymize(pseudonymize::Pseudonymize),
    /// Multiply a hashed message or a point by a key
    Multiply(multiply::Multiply),
    /// Evaluate an oblivious pseudorandom function (RFC 9497)
    #[command(subcommand)]
    Oprf(Box<oprf::Oprf>),
    /// Run a file of jobs in JSON: a job a line in, a result a line out
    Batch(batch::Batch),
    /// Manage the keys stored on the server
    #[command(subcommand)]
    Keys(keys::Keys),
    /// Manage access tokens
    #[command(subcommand)]
    Tokens(tokens::Tokens),
    /// Manage roles, which give tokens to workloads that prove who they are
    #[command(subcommand)]
    Roles(roles::Roles),
    /// Log in to a role and print its token, or keep a file's token fresh
    Login(login::Login),
    /// Show the server's version, back end, algorithms and limits
    Status,
    /// Watch the server's lanes
    Top(top::Top),
    /// Time the kernels on one core of this machine
    Bench(bench::Bench),
    /// Repeat the papers' experiments on this machine
    Lab(lab::Lab),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Write the man pages of eccctl and eccd
    Man(manual::Man),
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        match self {
            Self::Hash(command) => command.run(globals).await,
            Self::HashToCurve(command) => command.run(globals).await,
            Self::Keygen(command) => command.run(globals).await,
            Self::Pubkey(command) => command.run(globals).await,
            Self::Sign(command) => command.run(globals).await,
            Self::Verify(command) => command.run(globals).await,
            Self::Jwt(command) => command.run(globals).await,
            Self::Exchange(command) => command.run(globals).await,
            Self::Point(command) => command.run(globals).await,
            Self::Hpke(command) => command.run(globals).await,
            Self::Age(command) => command.run(globals).await,
            Self::SshAgent(command) => command.run(globals).await,
            Self::Match(command) => command.run(globals),
            Self::Pseudonymize(command) => command.run(globals).await,
            Self::Multiply(command) => command.run(globals).await,
            Self::Oprf(command) => command.run(globals).await,
            Self::Batch(command) => command.run(globals).await,
            Self::Keys(command) => command.run(globals).await,
            Self::Tokens(command) => command.run(globals).await,
            Self::Roles(command) => command.run(globals).await,
            Self::Login(command) => command.run(globals).await,
            Self::Status => status::run(globals).await,
            Self::Top(command) => command.run(globals).await,
            Self::Bench(command) => command.run(globals),
            Self::Lab(command) => command.run(globals),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}
