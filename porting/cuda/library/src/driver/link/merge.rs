//! Links modules of PTX by merging their text into one.
//!
//! Only the top level is understood: each item's name and linkage. A private name that another
//! module also has is changed, and of a shared name one declaration and one definition are kept.
//! What is malformed inside an item is left for the translator to report.

use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Private,
    External,
    Weak,
    /// Each module may give it another size, and the largest counts.
    Common,
    Strong,
}

/// A variable or function. Its tokens include the spaces and comments.
struct Item<'a> {
    tokens: Vec<&'a str>,
    name: &'a str,
    linkage: Linkage,
    is_function: bool,
    has_body: bool,
}

impl Item<'_> {
    fn is_definition(&self) -> bool {
        match self.is_function {
            true => self.has_body,
            false => self.linkage != Linkage::External,
        }
    }

    /// A variable's size: the product of its type's bits, its vector's lanes and its extents.
    fn bits(&self) -> u64 {
        let declaration = self.tokens.iter().take_while(|&&token| token != "=");
        let mut in_brackets: bool = false;
        let factors = declaration.filter_map(|&token| {
            in_brackets = token == "[" || (in_brackets && token != "]");
            match (in_brackets, token.strip_prefix("0x")) {
                (true, Some(digits)) => u64::from_str_radix(digits, 16).ok(),
                (true, None) => token.trim_end_matches('U').parse().ok(),
                (false, _) => (token
                    .strip_prefix('.')?
                    .strip_prefix(['b', 'u', 's', 'f', 'v'])?)
                .parse()
                .ok(),
            }
        });
        factors.fold(1, u64::saturating_mul)
    }
}

#[derive(Default)]
struct Module<'a> {
    /// The directives that open it.
    head: String,
    items: Vec<Item<'a>>,
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '%')
}

/// Splits text into words, directives, strings, comments and single characters.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first: char = text.chars().next()?;
        let after = |end: &str, from: usize| text[from..].find(end).map(|at| from + at + end.len());
        let length: Option<usize> = match first {
            '/' if text.starts_with("//") => text.find('\n'),
            '/' if text.starts_with("/*") => after("*/", 2),
            '"' => after("\"", 1),
            _ if first == '.' || is_word(first) => {
                text[1..].find(|next| !is_word(next)).map(|at| at + 1)
            }
            _ => Some(first.len_utf8()),
        };
        let token: &str;
        (token, text) = text.split_at(length.unwrap_or(text.len()));
        Some(token)
    })
}

/// Reads the item that starts with `first`, or gives `None` if the text ends in it.
fn item<'a>(first: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Option<Item<'a>> {
    let mut item: Item<'a> = Item {
        tokens: Vec::new(),
        name: "",
        linkage: Linkage::Private,
        is_function: false,
        has_body: false,
    };
    let mut depth: usize = 0;
    // A pragma between a function's parameters and its body has a semicolon of its own.
    let mut in_pragma: bool = false;
    for token in std::iter::once(first).chain(rest) {
        item.tokens.push(token);
        match token {
            "{" | "(" | "[" => depth += 1,
            "}" if depth == 1 && (item.is_function || first == ".section") => {
                item.has_body = true;
                return Some(item);
            }
            "}" | ")" | "]" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            ".pragma" => in_pragma = item.is_function,
            ";" if in_pragma => in_pragma = false,
            ";" => return Some(item),
            ".extern" => item.linkage = Linkage::External,
            ".weak" => item.linkage = Linkage::Weak,
            ".common" => item.linkage = Linkage::Common,
            ".visible" => item.linkage = Linkage::Strong,
            ".func" | ".entry" => item.is_function = true,
            _ if item.name.is_empty()
                && token.starts_with(|c: char| is_word(c) && !c.is_ascii_digit()) =>
            {
                item.name = token;
            }
            _ => {}
        }
    }
    None
}

fn module(text: &str) -> Option<Module<'_>> {
    let mut module: Module<'_> = Module::default();
    let mut tokens = tokens(text);
    while let Some(first) = tokens.next() {
        match first {
            ".version" | ".target" | ".address_size" | ".file" => {
                let line: String = tokens.by_ref().take_while(|&token| token != "\n").collect();
                if first != ".file" {
                    module.head += &format!("{first}{line}\n");
                }
            }
            // Debugging data and hints.
            ".section" | ".pragma" => drop(item(first, &mut tokens)?),
            _ if first.starts_with("//") || first.starts_with("/*") || first.trim().is_empty() => {}
            _ => module.items.push(item(first, &mut tokens)?),
        }
    }
    Some(module)
}

/// The module that has everything in `texts`, or why there is none.
pub fn merge(texts: &[String]) -> Result<String, String> {
    let read =
        |(index, text)| module(text).ok_or(format!("input {} of the link is cut short", index + 1));
    let modules: Vec<Module<'_>> = texts
        .iter()
        .map(String::as_str)
        .enumerate()
        .map(read)
        .collect::<Result<_, _>>()?;

    // For each name, how many modules have it, and whose definition of it is shared.
    let mut users: HashMap<&str, usize> = HashMap::new();
    let mut chosen: HashMap<&str, (usize, &Item<'_>)> = HashMap::new();
    for (index, module) in modules.iter().enumerate() {
        let names: HashSet<&str> = module.items.iter().map(|item| item.name).collect();
        names
            .into_iter()
            .for_each(|name| *users.entry(name).or_default() += 1);
        for item in module.items.iter().filter(|item| item.is_definition()) {
            let rival: Option<&Item<'_>> = chosen.get(item.name).map(|&(_, rival)| rival);
            let wins: bool = match (item.linkage, rival.map(|rival| rival.linkage)) {
                (Linkage::Strong, Some(Linkage::Strong)) => {
                    return Err(format!(
                        "`{}` is defined more than once in the link",
                        item.name
                    ));
                }
                (Linkage::Strong, _) | (Linkage::Weak | Linkage::Common, None) => true,
                (Linkage::Common, Some(Linkage::Common)) => {
                    Some(item.bits()) > rival.map(Item::bits)
                }
                _ => false,
            };
            if wins {
                chosen.insert(item.name, (index, item));
            }
        }
    }

    // A name must be declared before it is used, in any module.
    let (mut declarations, mut variables, mut functions) =
        (String::new(), String::new(), String::new());
    let mut declared: HashSet<&str> = HashSet::new();
    for (index, module) in modules.iter().enumerate() {
        let private = module
            .items
            .iter()
            .filter(|item| item.linkage == Linkage::Private && item.is_definition());
        let renamed: HashSet<&str> = private
            .map(|item| item.name)
            .filter(|name| users[name] > 1)
            .collect();
        for item in &module.items {
            let owner: Option<usize> = chosen.get(item.name).map(|&(owner, _)| owner);
            let is_own: bool = renamed.contains(item.name) || users[item.name] == 1;
            let part: &mut String = match (item.is_definition(), item.is_function) {
                (true, _) if !is_own && owner != Some(index) && !item.is_function => continue,
                (true, true) if is_own || owner == Some(index) => &mut functions,
                (true, false) => &mut variables,
                (false, false) if owner.is_some() => continue,
                // A function whose definition is dropped still has to be declared.
                _ if is_own || declared.insert(item.name) => &mut declarations,
                _ => continue,
            };
            let is_dropped: bool = item.has_body && !is_own && owner != Some(index);
            for &token in &item.tokens {
                match token {
                    "{" | ".pragma" if is_dropped => {
                        part.push(';');
                        break;
                    }
                    ".extern" if owner.is_some() => part.push_str(".visible"),
                    _ if renamed.contains(token) => *part += &format!("{token}__of_input_{index}"),
                    _ => part.push_str(token),
                }
            }
            part.push('\n');
        }
    }
    let head: &str = modules.first().map_or("", |module| &module.head);
    Ok([head, &declarations, &variables, &functions].concat())
}

#[cfg(test)]
mod tests {
    use super::merge;

    fn merged(inputs: &[&str]) -> String {
        let head = ".version 8.0\n.target sm_80\n.address_size 64\n";
        let texts: Vec<String> = inputs.iter().map(|text| format!("{head}{text}")).collect();
        merge(&texts).unwrap()
    }

    #[test]
    fn the_largest_of_common_variables_is_kept() {
        let small = ".common .global .align 128 .b8 table[24];";
        let large = ".common .global .align 4 .v2 .u32 table[2][0x2];";
        for inputs in [[small, large], [large, small]] {
            let text = merged(&inputs);
            assert!(text.contains(large) && !text.contains(small), "{text}");
        }
    }

    #[test]
    fn a_pragma_before_a_body_does_not_end_the_function() {
        let function = ".weak .func f() .pragma \"nounroll\"; { ret; }";
        let text = merged(&[function, function]);
        assert!(
            text.ends_with(&format!(".weak .func f() ;\n{function}\n")),
            "{text}"
        );
    }
}
