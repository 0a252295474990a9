//! What is done with the workspace of a queue's item.

use super::*;

steps! {
    // No spec names these two. The machine hands them out when an item starts, and when it ends.
    OpenItem = "queue" / "open" -> () {};
    CloseItem = "queue" / "close" -> () {};

    GitCatchUp = "git" / "catch-up" -> CatchUpResult {} outcomes: &["conflict"];

    GitLand = "git" / "land" -> () {} outcomes: &["behind"];
}

records! {
    CatchUpResult { base: String, moved: bool, files: Paths }
}
