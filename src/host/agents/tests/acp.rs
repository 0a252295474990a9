use serde_json::{Value, json};

use super::Bench;
use crate::host::agents::McpServer;

#[tokio::test]
async fn a_session_is_given_the_further_servers_after_that_of_wf() {
    let mut bench = Bench::new();
    let server =
        McpServer { name: "docs".into(), command: "serve".into(), args: vec!["-x".into()] };
    bench.request.servers.push(server);
    let peer =
        r#"head -n 1 | sed 's/"method".*/"result":{"protocolVersion":1}}/'; head -n 1 > ../new"#;
    bench.write("peer.sh", peer);
    bench.call("acp:sh peer.sh").await;
    let new: Value = serde_json::from_str(&bench.read("new")).unwrap();
    let servers = &new["params"]["mcpServers"];
    assert_eq!(servers[0]["name"], "wf");
    let args = json!(["-c", r#"cd "$0" && exec "$@""#, bench.request.work_tree, "serve", "-x"]);
    assert_eq!(servers[1], json!({"name": "docs", "command": "/bin/sh", "args": args, "env": []}));
}
