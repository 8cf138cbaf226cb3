use crate::path::split;

/// What a file is, going by its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Source,
    Test,
    /// Documents, settings and data.
    Text,
    /// Binary, generated or someone else's.
    Bulk,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        let (folder, name) = split(path);
        let (mut in_tests, mut vendored) = (false, false);
        for part in folder.split('/') {
            in_tests |= matches!(part, "test" | "tests" | "__tests__" | "spec" | "testdata");
            vendored |= matches!(part, "vendor" | "_vendor" | "third_party" | "dist");
        }
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        match extension.to_ascii_lowercase().as_str() {
            _ if vendored || stem.ends_with(".min") || stem.ends_with("-lock") => Self::Bulk,
            "lock" | "sum" | "map" | "png" | "jpg" | "jpeg" | "gif" | "webp" | "ico" | "svg"
            | "bmp" | "pdf" | "zip" | "gz" | "xz" | "bz2" | "zst" | "tar" | "tgz" | "jar"
            | "whl" | "woff" | "woff2" | "ttf" | "otf" | "eot" | "mp3" | "mp4" | "wav" | "ogg"
            | "mov" | "bin" | "dat" | "exe" | "dll" | "so" | "dylib" | "a" | "o" | "class"
            | "pyc" | "wasm" | "db" | "sqlite" | "parquet" | "npy" | "pkl" | "onnx" | "pt"
            | "mo" | "docx" | "xlsx" => Self::Bulk,
            "py" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "rs" | "go"
            | "java" | "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "kt" | "swift" | "rb" | "php"
            | "sh" | "lua" | "vue" | "svelte" => {
                if in_tests
                    || subject(name) != self::stem(name)
                    || stem.ends_with(".test")
                    || stem.ends_with(".spec")
                    || matches!(stem, "test" | "tests" | "conftest")
                {
                    Self::Test
                } else {
                    Self::Source
                }
            }
            _ => Self::Text,
        }
    }
}

/// Whether `path` is code that tests other code.
pub fn is_test_file(path: &str) -> bool {
    Kind::of(path) == Kind::Test
}

fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// What a file is about: `cart` for `cart.py`, `test_cart.py`, `cart.test.js` and `cart/mod.rs`.
pub fn subject(path: &str) -> &str {
    let (folder, name) = split(path);
    match stem(name) {
        "mod" | "index" | "__init__" if !folder.is_empty() => split(folder).1,
        stem => stem
            .strip_prefix("test_")
            .or(stem.strip_suffix("_test"))
            .or(stem.strip_suffix("Test"))
            .unwrap_or(stem),
    }
}
