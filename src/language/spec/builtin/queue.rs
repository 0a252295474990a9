//! What is done with the workspace of a queue's item.

use super::*;

steps! {
    // No spec names these two. The machine hands them out when an item starts, and when it ends.
    OpenItem = "queue" / "open" -> () {};
    CloseItem = "queue" / "close" -> () {};

    /// In an item of a queue, merges in the work that other items have landed.
    GitCatchUp = "git" / "catch-up" -> CatchUpResult {} outcomes: &["conflict"];

    /// In an item of a queue, gives the item's work to the run's workspace.
    GitLand = "git" / "land" -> () {} outcomes: &["behind"];
}

records! {
    CatchUpResult { base: String, moved: bool, files: Paths }
}
