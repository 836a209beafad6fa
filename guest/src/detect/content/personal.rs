//! Card numbers, bank accounts and social security numbers.

use crate::text::is_word;

pub fn has_personal_number(text: &str) -> bool {
    let bytes = text.as_bytes();
    (0..bytes.len()).any(|start| {
        let rest = &bytes[start..];
        let opens_word = start == 0 || !(is_word(bytes[start - 1]) || matches!(bytes[start - 1], b'-' | b'.'));
        opens_word && (is_card(rest) || is_social_security(rest) || is_iban(rest))
    })
}

/// Whether `check` holds for the leading characters in `class`, up to the end of some group of them.
fn any_grouping(bytes: &[u8], class: fn(&u8) -> bool, check: fn(&[u8]) -> bool) -> bool {
    let mut kept = [0; 34];
    let mut length = 0;
    for (place, byte) in bytes.iter().enumerate() {
        if class(byte) && length < kept.len() {
            kept[length] = *byte;
            length += 1;
            if crate::text::at_word_end(&bytes[place + 1..]) && check(&kept[..length]) {
                return true;
            }
        } else if !matches!(byte, b' ' | b'-') || place == 0 || !class(&bytes[place - 1]) {
            break;
        }
    }
    false
}

fn is_card(bytes: &[u8]) -> bool {
    any_grouping(bytes, u8::is_ascii_digit, |digits| {
        let has_issuer = matches!(
            (digits, digits.len()),
            (
                [b'4', ..]
                    | [b'5', b'1'..=b'5', ..]
                    | [b'2', b'2'..=b'7', ..]
                    | [b'6', b'0' | b'5', ..]
                    | [b'3', b'5', ..],
                16
            ) | ([b'3', b'4' | b'7', ..], 15)
        );
        let weighted = digits.iter().rev().enumerate().map(|(place, digit)| u32::from(digit - b'0') << (place % 2));
        has_issuer && weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0
    })
}

fn is_social_security(bytes: &[u8]) -> bool {
    bytes.split_first_chunk::<11>().is_some_and(|(number, rest)| {
        let fits =
            |(place, byte): (usize, &u8)| if place == 3 || place == 6 { *byte == b'-' } else { byte.is_ascii_digit() };
        number.iter().enumerate().all(fits)
            && !rest.first().is_some_and(|&next| is_word(next) || next == b'-')
            && !matches!(number, [b'9', ..] | [b'0', b'0', b'0', ..] | [b'6', b'6', b'6', ..])
            && &number[4..6] != b"00"
            && &number[7..] != b"0000"
    })
}

fn is_iban(bytes: &[u8]) -> bool {
    matches!(bytes, [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..])
        && any_grouping(
            bytes,
            |byte| byte.is_ascii_digit() || byte.is_ascii_uppercase(),
            |account| {
                let fold = |remainder: u32, &byte: &u8| match byte {
                    b'0'..=b'9' => (remainder * 10 + u32::from(byte - b'0')) % 97,
                    _ => (remainder * 100 + u32::from(byte - b'A') + 10) % 97,
                };
                account.len() >= 15 && account[4..].iter().chain(&account[..4]).fold(0, fold) == 1
            },
        )
}
