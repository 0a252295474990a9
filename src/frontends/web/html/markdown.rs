//! Markdown as headings, lists, tables and code, and never as anything that acts or loads.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::preformatted;
use crate::shared::text::plain;

/// More is shown as plain text.
const MAX_BYTES: usize = 256 << 10;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);

/// Text that an agent may have written. Its headings rank below the page's own, and skip no level.
pub(in crate::frontends::web) fn markdown(text: &str) -> Markup {
    if text.len() > MAX_BYTES {
        return preformatted(text);
    }
    let (text, mut targets, mut open) = (plain(text), Vec::new(), Vec::new());
    let rank = |depth: usize| HeadingLevel::try_from(depth + 2).unwrap_or(HeadingLevel::H6);
    let events =
        Parser::new_ext(&text, OPTIONS).into_offset_iter().map(|(event, at)| match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if is_code(&text, at.start) =>
            {
                Event::Text(text[at.start..=at.start].into())
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_code(&text, at.start) => {
                Event::Text(text[at.start..at.start + 2].into())
            }
            Event::Start(Tag::Heading { level, .. }) => {
                open.retain(|outer| *outer < level);
                open.push(level);
                let level = rank(open.len());
                Event::Start(Tag::Heading {
                    level,
                    id: None,
                    classes: Vec::new(),
                    attrs: Vec::new(),
                })
            }
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(rank(open.len()))),
            Event::SoftBreak => Event::HardBreak,
            other => inert(other, &mut targets),
        });
    html! { div.prose { (render(events)) } }
}

/// Whether the emphasis that starts here is more likely a name or a sum, as in `__init__` or `2*3*4`.
fn is_code(text: &str, start: usize) -> bool {
    text[start..].starts_with('_') || text[..start].ends_with(|c: char| c.is_ascii_alphanumeric())
}

/// A block of a workflow's page. That has escaped the workflow's words, and uses three tags itself.
pub(in crate::frontends::web) fn generated(text: &str) -> Markup {
    let mut targets = Vec::new();
    render(Parser::new_ext(text, OPTIONS).map(|event| match event {
        Event::InlineHtml(ref tag) if ["<br>", "<code>", "</code>"].contains(&&**tag) => event,
        Event::Start(Tag::Link { ref dest_url, .. }) if dest_url.starts_with('#') => event,
        Event::End(TagEnd::Link) if targets.is_empty() => event,
        other => inert(other, &mut targets),
    }))
}

/// HTML becomes text, and so do links and images, each followed by where it points.
fn inert<'a>(event: Event<'a>, targets: &mut Vec<String>) -> Event<'a> {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock | Tag::MetadataBlock(_) | Tag::CodeBlock(_)) => {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
        }
        Event::End(TagEnd::HtmlBlock | TagEnd::MetadataBlock(_)) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            targets.push(format!(" ({dest_url})"));
            Event::Text("".into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            Event::Text(targets.pop().unwrap_or_default().into())
        }
        // An alignment would be an inline style, which the pages' policy forbids.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
        }
        other => other,
    }
}

fn render<'a>(events: impl Iterator<Item = Event<'a>>) -> Markup {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // A wide table scrolls, so the keyboard must be able to reach it. Text holds no bare `<`.
    PreEscaped(html.replace("<table>", r#"<table tabindex="0">"#))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 22] = [
        "<script>",
        "</script>",
        "<img src=x onerror=y>",
        "<!--",
        "[a](javascript:b)",
        "![c](d)",
        "[",
        "]",
        "<http://e>",
        "[f]: g",
        "[f]",
        "```",
        "h\" onload=\"i",
        "\n",
        "\n\n",
        "---\n",
        "|j|\n|:-:|\n",
        "# ",
        "> ",
        "- ",
        "&lt;",
        "`",
    ];

    #[test]
    fn structure_is_kept_and_all_else_is_shown_as_text() {
        let shown = markdown("# A\n\n- **b** <i>c</i> [d](e)\n\n<div>f</div>\n").into_string();
        let expected = "<div class=\"prose\"><h3>A</h3><ul><li><strong>b</strong> &lt;i&gt;c&lt;/i&gt; d (e)</li></ul>\
                      <pre><code>&lt;div&gt;f&lt;/div&gt;</code></pre></div>";
        assert_eq!(shown.replace('\n', ""), expected);
    }

    #[test]
    fn underscores_and_stars_within_a_word_stay() {
        let shown = markdown("src/__init__.py, _a_, 2*3*4, 2**3**4 and *this*").into_string();
        assert!(
            shown.contains("src/__init__.py, _a_, 2*3*4, 2**3**4 and <em>this</em>"),
            "{shown}"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_makes_a_tag_that_acts_or_loads(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)) {
            let ours = r#"^(/?(h[3-6]|p|ul|ol|li|em|strong|del|code|pre|blockquote|table|thead|tbody|tr|th|td|div)|[bh]r /|div class="prose"|table tabindex="0")>"#;
            static OURS: std::sync::OnceLock<regex::Regex> = std::sync::OnceLock::new();
            let ours = OURS.get_or_init(|| regex::Regex::new(ours).unwrap());
            let shown = markdown(&pieces.concat()).into_string();
            for tag in shown.split('<').skip(1) {
                prop_assert!(ours.is_match(tag), "<{tag} in {shown}");
            }
        }
    }
}
