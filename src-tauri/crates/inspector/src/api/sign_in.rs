//! Signing in to remote servers.

use super::table::commands;
use crate::sign_in::{self, SignIn, SignInPage};

commands! {
    sign_ins(()) -> Vec<SignIn> = |it, ()| Ok(sign_in::list(it.recordings.home()));
    begin_sign_in(String) -> SignInPage = |it, id| sign_in::begin(it.recordings.home(), &id);
    finish_sign_in(String) -> () = |_, address| sign_in::finish(&address);
    cancel_sign_in(()) -> () = |_, ()| {
        sign_in::cancel();
        Ok(())
    };
    sign_out(String) -> bool = |it, id| sign_in::sign_out(it.recordings.home(), &id);
}
