//! Hosts and mailboxes.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::text::scan;
use crate::text::strip_prefix_folded;

#[rustfmt::skip]
const TRUSTED_DOMAINS: &[&str] = &[
    "npmjs.org", "npmjs.com", "pypi.org", "pythonhosted.org", "github.com", "githubusercontent.com",
    "crates.io", "rubygems.org", "go.dev", "proxy.golang.org", "sum.golang.org",
];

#[rustfmt::skip]
const PRIVATE_V4: &[([u8; 4], u32)] = &[
    ([0, 0, 0, 0], 8), ([10, 0, 0, 0], 8), ([127, 0, 0, 0], 8), ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12), ([192, 0, 0, 0], 29), ([192, 0, 0, 170], 31), ([192, 0, 2, 0], 24),
    ([192, 168, 0, 0], 16), ([198, 18, 0, 0], 15), ([198, 51, 100, 0], 24), ([203, 0, 113, 0], 24),
    ([240, 0, 0, 0], 4),
];

/// The first two groups of each network, and its prefix length. `::/127` is `::` and `::1`.
const PRIVATE_V6: &[([u16; 2], u32)] =
    &[([0, 0], 127), ([0x100, 0], 64), ([0x2001, 0], 23), ([0x2001, 0xdb8], 32), ([0xfc00, 0], 7), ([0xfe80, 0], 10)];

/// A URL, a bare host or a mailbox, parsed.
#[derive(Clone, Debug)]
pub struct Address {
    /// Lower-case ASCII with no port or trailing dot. IPv6 is in brackets.
    pub host: String,
    pub ip: Option<IpAddr>,
    /// The address as written, if it is a mailbox.
    pub mailbox: Option<String>,
    /// The authority has credentials or a backslash, so readers may disagree on its host.
    pub is_disguised: bool,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        Self::parse_mailbox(text).or_else(|| Self::parse_url(text))
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self.host.ends_with(".localhost")
            || self.ip.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
    }

    pub fn is_internal(&self) -> bool {
        self.host == "localhost"
            || [".local", ".internal", ".lan"].iter().any(|suffix| self.host.ends_with(suffix))
            || self.ip.is_some_and(is_private)
    }

    /// In a range that homes and offices use. The link-local one, where clouds serve credentials, is none of them.
    pub fn is_on_lan(&self) -> bool {
        self.ip.is_some_and(|ip| matches!(ip.to_canonical(), IpAddr::V4(ip) if ip.is_private()))
    }

    pub fn is_trusted(&self) -> bool {
        let is_under =
            |domain: &&str| self.host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        self.mailbox.is_none() && !self.is_disguised && TRUSTED_DOMAINS.iter().any(is_under)
    }

    /// What tells one destination from another.
    pub fn identity(&self) -> &str {
        self.mailbox.as_deref().unwrap_or(&self.host)
    }

    fn parse_mailbox(text: &str) -> Option<Self> {
        let text =
            strip_prefix_folded(text.as_bytes(), "mailto:").map_or(text, |rest| &text[text.len() - rest.len()..]);
        if text.contains(|character: char| matches!(character, '/' | ':') || character.is_whitespace()) {
            return None;
        }
        let (user, after) = text.split_once('@')?;
        let domain = after.split(['?', '#']).next()?;
        let is_label = |label: &str| {
            (1..=63).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && !label.starts_with('-')
                && !label.ends_with('-')
        };
        let is_domain = domain.contains('.') && domain.split('.').all(is_label) && domain.parse::<Ipv4Addr>().is_err();
        (!user.is_empty() && !after.contains('@') && is_domain).then(|| Self {
            host: domain.to_ascii_lowercase(),
            ip: None,
            mailbox: Some(text[..user.len() + 1 + domain.len()].to_owned()),
            is_disguised: false,
        })
    }

    fn parse_url(text: &str) -> Option<Self> {
        let text = if after_scheme(text).is_some() { Cow::Borrowed(text) } else { format!("http://{text}").into() };
        let url = Url::parse(&text).ok()?;
        let parsed = if url.is_special() { url.host()?.to_owned() } else { Host::parse(url.host_str()?).ok()? };
        let (mut host, ip) = match parsed {
            Host::Domain(domain) => (domain, None),
            Host::Ipv4(ip) => (parsed.to_string(), Some(ip.into())),
            Host::Ipv6(ip) => (parsed.to_string(), Some(ip.into())),
        };
        host.truncate(host.trim_end_matches('.').len());
        let has_credentials = !url.username().is_empty() || url.password().is_some_and(|word| !word.is_empty());
        // The parser turns a backslash into a slash, so only the text still shows it.
        let is_disguised = has_credentials || text[authority(&text)?].contains('\\');
        (!host.is_empty()).then_some(Self { host, ip, mailbox: None, is_disguised })
    }
}

/// The place after the first `://`.
pub fn after_scheme(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    scan::places(bytes, |it| it.is(b':')).find(|&colon| bytes[colon..].starts_with(b"://")).map(|colon| colon + 3)
}

pub fn authority(text: &str) -> Option<std::ops::Range<usize>> {
    let start = after_scheme(text)?;
    Some(
        start..memchr::memchr3(b'/', b'?', b'#', &text.as_bytes()[start..]).map_or(text.len(), |length| start + length),
    )
}

fn is_private(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => PRIVATE_V4
            .iter()
            .any(|&(network, prefix)| (ip.to_bits() ^ u32::from_be_bytes(network)).leading_zeros() >= prefix),
        IpAddr::V6(ip) => PRIVATE_V6.iter().any(|&([first, second], prefix)| {
            (ip.to_bits() ^ Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0).to_bits()).leading_zeros() >= prefix
        }),
    }
}
