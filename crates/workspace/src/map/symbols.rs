//! The names that a source file defines. Members of a type start with a dot.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use cap_std::fs::Dir;
use sha2::{Digest, Sha256};
use tree_sitter::{Language, Node, Parser};

use crate::files::read_start;

const PARSE_BYTES: u64 = 200 << 10;
const MAX_DEPTH: usize = 6;
const MAX_NAME_BYTES: usize = 60;

/// A file's slot in the cache follows from its hash, so the cache never outgrows this many files.
const CACHE_SLOTS: u16 = 4096;
/// Raise this when the same source would give other symbols.
const CACHE_FORMAT: u8 = 1;

pub(super) fn symbols(dir: &Dir, path: &str, cache: Option<&Path>) -> Vec<String> {
    let extension = path.rsplit('.').next().unwrap_or_default();
    let Some((language, source)) = language(extension)
        .and_then(|language| Some((language, read_start(dir, path, PARSE_BYTES).ok()?)))
    else {
        return Vec::new();
    };
    let Some(cache) = cache else {
        return parse(&language, &source);
    };
    let hash = Sha256::new()
        .chain_update([CACHE_FORMAT])
        .chain_update(extension)
        .chain_update(&source)
        .finalize();
    let slot =
        cache.join(format!("{:03x}.symbols", u16::from_le_bytes([hash[0], hash[1]]) % CACHE_SLOTS));
    // The hash closes an entry, so one that was cut short is a miss.
    let seal = format!("\n{hash:x}");
    if let Some(names) = fs::read_to_string(&slot).unwrap_or_default().strip_suffix(&seal) {
        return names.lines().map(str::to_owned).collect();
    }
    let symbols = parse(&language, &source);
    // A cache that cannot be written only costs time.
    let _ = fs::write(slot, symbols.join("\n") + &seal);
    symbols
}

fn language(extension: &str) -> Option<Language> {
    Some(Language::new(match extension {
        "py" => tree_sitter_python::LANGUAGE,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "c" | "h" => tree_sitter_c::LANGUAGE,
        _ => return None,
    }))
}

fn parse(language: &Language, source: &[u8]) -> Vec<String> {
    let mut parser = Parser::new();
    let Some(tree) = parser.set_language(language).ok().and_then(|()| parser.parse(source, None))
    else {
        return Vec::new();
    };
    let mut collector = Collector { source, symbols: Vec::new() };
    collector.children(tree.root_node(), "", 0);
    let mut seen = HashSet::new();
    collector.symbols.retain(|symbol| seen.insert(symbol.clone()));
    collector.symbols
}

struct Collector<'a> {
    source: &'a [u8],
    symbols: Vec<String>,
}

impl Collector<'_> {
    /// The seven grammars name their nodes alike enough to share one table.
    fn children(&mut self, parent: Node, prefix: &str, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        for node in parent.named_children(&mut parent.walk()) {
            let field = |name: &str| node.child_by_field_name(name);
            match node.kind() {
                "decorated_definition"
                | "export_statement"
                | "expression_statement"
                | "lexical_declaration"
                | "variable_declaration"
                | "ambient_declaration"
                | "type_declaration"
                | "preproc_if"
                | "preproc_ifdef"
                | "preproc_else"
                | "ERROR" => self.children(node, prefix, depth + 1),

                "class_definition"
                | "class_declaration"
                | "abstract_class_declaration"
                | "interface_declaration"
                | "record_declaration"
                | "trait_item"
                | "impl_item"
                    if prefix.is_empty() =>
                {
                    let implemented =
                        field("type").map(|name| name.child_by_field_name("type").unwrap_or(name));
                    self.push("", field("name").or(implemented));
                    // A trait's methods are listed with the trait.
                    if let Some(body) = field("body").filter(|_| field("trait").is_none()) {
                        self.children(body, ".", depth + 1);
                    }
                }

                "method_declaration" => self.push(".", field("name")),
                "function_definition" | "type_definition" => {
                    self.push(prefix, field("name").or_else(|| declared(node)));
                }
                "declaration"
                    if field("declarator")
                        .is_some_and(|inner| inner.kind() == "function_declarator") =>
                {
                    self.push(prefix, declared(node));
                }
                "function_declaration"
                | "generator_function_declaration"
                | "method_definition"
                | "function_item"
                | "function_signature_item"
                | "struct_item"
                | "enum_item"
                | "type_item"
                | "const_item"
                | "macro_definition"
                | "enum_declaration"
                | "type_alias_declaration"
                | "type_spec"
                | "struct_specifier"
                | "enum_specifier" => self.push(prefix, field("name")),

                "variable_declarator"
                    if parent.parent().is_some_and(|above| above.kind() == "export_statement")
                        || is_function(field("value")) =>
                {
                    self.push(prefix, field("name"));
                }
                "assignment_expression" if is_function(field("right")) => self.push(
                    prefix,
                    field("left").and_then(|left| left.child_by_field_name("property")),
                ),
                _ => {}
            }
        }
    }

    fn push(&mut self, prefix: &str, name: Option<Node>) {
        let is_plain = |name: &&str| {
            (1..=MAX_NAME_BYTES).contains(&name.len())
                && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
        };
        let name = name.and_then(|name| name.utf8_text(self.source).ok()).filter(is_plain);
        self.symbols.extend(
            name.filter(|name| *name != "constructor" && !name.starts_with("__"))
                .map(|name| format!("{prefix}{name}")),
        );
    }
}

/// C buries a name under its pointers and parameters.
fn declared(node: Node) -> Option<Node> {
    std::iter::successors(Some(node), |outer| outer.child_by_field_name("declarator")).last()
}

fn is_function(value: Option<Node>) -> bool {
    value.is_some_and(|value| {
        matches!(value.kind(), "arrow_function" | "function_expression" | "class")
    })
}
