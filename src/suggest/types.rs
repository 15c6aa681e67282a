//! Generic types as text, with binary names: `java.util.Map<java.lang.String, p.A$B[]>`.

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";

/// The type of the literal `null`.
pub const NULL: &str = "null";

pub fn erased(ty: &str) -> String {
    match ty.find('<').zip(ty.rfind('>')) {
        Some((open, close)) => [&ty[..open], &ty[close + 1..]].concat(),
        None => ty.to_owned(),
    }
}

pub fn arguments(ty: &str) -> Vec<&str> {
    let inner = ty.split_once('<').and_then(|it| it.1.strip_suffix('>'));
    let mut depth = 0;
    let separates = move |it: char| {
        depth += i32::from(it == '<') - i32::from(it == '>');
        depth == 0 && it == ','
    };
    inner.map_or(Vec::new(), |it| it.split(separates).map(str::trim).collect())
}

/// A type whose values suit a type argument.
pub fn without_wildcard(argument: &str) -> &str {
    let bound = argument.strip_prefix("? extends ").or(argument.strip_prefix("? super "));
    bound.unwrap_or(if argument == "?" { OBJECT } else { argument })
}

/// Puts a class's type arguments in place of `#0`, `#1` and so on.
pub fn substituted(ty: &str, arguments: &[&str]) -> String {
    let each = arguments.iter().enumerate().rev();
    each.fold(ty.to_owned(), |ty, (index, it)| {
        ty.replace(&format!("#{index}"), without_wildcard(it))
    })
}

pub fn applied(class: &str, arguments: &[&str]) -> String {
    if arguments.is_empty() {
        class.to_owned()
    } else {
        format!("{class}<{}>", arguments.join(", "))
    }
}

pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |it| it.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_arguments_stay_whole() {
        let ty = "a.Map<? extends a.Pair<a.B, a.C>, ?>";
        assert_eq!(arguments(ty), ["? extends a.Pair<a.B, a.C>", "?"]);
        assert_eq!(substituted("a.List<#1>[]", &arguments(ty)), "a.List<java.lang.Object>[]");
        assert_eq!(erased("a.List<a.B[]>[]"), "a.List[]");
    }
}
