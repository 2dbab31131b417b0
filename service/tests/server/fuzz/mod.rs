//! Fuzz targets for all that the service reads. For longer runs, see docs/internals/testing.md.

mod aws_kms;
mod bulk;
mod jobs;
mod key_files;
mod login;
mod rig;
mod seeds;
mod transit;
