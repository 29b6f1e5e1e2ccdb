//! Text that the user typed, as a pattern that finds it however its accents are encoded.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// A keyboard gives `ü` as one character, and a file name on macOS often holds it as two.
pub fn literal_pattern(text: &str) -> String {
    if text.is_ascii() {
        return regex::escape(text);
    }
    let composed = ComposingNormalizerBorrowed::new_nfc().normalize(text);
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(text);
    let mut spellings = vec![&*decomposed, text, &*composed];
    spellings.dedup();
    format!("(?:{})", spellings.into_iter().map(regex::escape).collect::<Vec<_>>().join("|"))
}
