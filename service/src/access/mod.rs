//! Who is calling, and what they may use.

mod caller;
mod gate;
mod grant;
mod login;

pub use self::caller::Caller;
pub(crate) use self::gate::{Gate, Published, bearer_token};
pub use self::grant::Grant;
pub use self::login::{Applicant, Login};
pub(crate) use self::login::{ClientCertificate, Logins, check_admission};
