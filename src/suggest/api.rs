//! What a test can call: the project's classes, and a few of the JDK's that make and show values.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;

use super::jdk::JDK;
use super::types::{
    NULL, OBJECT, STRING, applied, arguments, erased, package_of, substituted, without_wildcard,
};
use crate::diagnose::Secrets;
use crate::script::Member;
use crate::solve::Program;
use crate::syntax::{Kind, Node, Primitive, Role, SymbolKind};

/// They change the JVM for every other test, or depend on the machine.
const FORBIDDEN: [&str; 8] =
    ["setDefault", "getDefault", "hashCode", "wait", "notify", "notifyAll", "finalize", "main"];

#[derive(Deserialize)]
pub struct Class {
    pub name: String,
    pub is_public: bool,
    /// Of its type parameters.
    bounds: Vec<String>,
    /// With itself.
    supertypes: HashSet<String>,
    pub members: Vec<Callable>,
}

/// A constructor, a method or a field, as one class has it.
#[derive(Deserialize)]
pub struct Callable {
    pub owner: String,
    /// Where it is declared.
    class: String,
    pub name: String,
    pub erased: Vec<String>,
    parameters: Vec<String>,
    result: String,
    pub is_field: bool,
    pub is_static: bool,
    pub is_public: bool,
    pub is_varargs: bool,
    pub throws: bool,
    pub is_deprecated: bool,
    #[serde(skip)]
    pub reaches_outside: bool,
    #[serde(skip)]
    pub is_unsteady: bool,
    #[serde(skip)]
    pub reads_environment: bool,
    /// Whether the search may call it with values of its own.
    #[serde(skip)]
    pub is_free: bool,
    /// Whether it is there to change static state, as opposed to keeping a cache.
    #[serde(skip)]
    pub sets_static_state: bool,
}

impl Callable {
    pub fn member(&self) -> Member {
        Member { parameters: self.erased.clone(), ..Member::new(&self.class, &self.name) }
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    pub fn has_receiver(&self) -> bool {
        !self.is_static && !self.is_constructor()
    }

    pub fn is_void(&self) -> bool {
        self.result == "void"
    }

    pub fn is_jdks(&self) -> bool {
        self.owner.starts_with("java.")
    }
}

pub struct Api {
    classes: BTreeMap<String, Class>,
    /// For each type, the class and index of what gives one without a receiver, or else with one.
    makers: HashMap<String, Vec<(String, usize)>>,
    pub secrets: Secrets,
}

/// A singleton's getter does that only once, and so has a condition.
fn changes_statics(method: Node) -> bool {
    let is_static = |it: &Node| {
        it.symbol()
            .is_some_and(|it| it.kind == SymbolKind::Field && it.is_static && !it.is_constant())
    };
    let is_lazy = method.child(Role::Parameters).is_none()
        && method.subtree().any(|it| it.kind() == Kind::If);
    !is_lazy
        && method
            .subtree()
            .filter(is_static)
            .any(|it| it.is_target() || it.parent().role() == Role::MethodSelect)
}

impl Api {
    pub fn new(mut described: Vec<Class>, program: &Program, secrets: Secrets) -> Self {
        for class in &mut described {
            let listed = JDK.iter().find(|it| it.0 == class.name).map(|it| it.1);
            class.members.retain(|it| !FORBIDDEN.contains(&&*it.name));
            for callable in &mut class.members {
                let signature = format!("{}({})", callable.name, callable.erased.join(","));
                let is_own =
                    program.class(&callable.class).is_some() || signature == "getMessage()";
                // A field of one of the JDK's types may hold a lambda that its initialiser has made.
                let holds_anything = callable.is_static
                    && callable.result.starts_with("java.")
                    && callable.result != STRING
                    && program.class(&callable.class).is_some();
                callable.reaches_outside = match callable.is_field {
                    true => {
                        holds_anything
                            && program.reaches_outside(&Member::new(&callable.class, "<clinit>"))
                    }
                    false => program.reaches_outside(&callable.member()),
                };
                callable.sets_static_state = (callable.is_void()
                    || callable.result == callable.class)
                    && program.method(&callable.member()).is_some_and(changes_statics);
                callable.is_unsteady = program.is_unsteady(&callable.member());
                callable.reads_environment = program.reads_environment(&callable.member());
                callable.is_free = !callable.reaches_outside
                    && listed.map_or(is_own, |it| it.contains(&&*signature));
            }
        }
        let mut api = Self {
            classes: described.into_iter().map(|it| (it.name.clone(), it)).collect(),
            makers: HashMap::new(),
            secrets,
        };
        let mut makers: HashMap<String, Vec<_>> = HashMap::new();
        for class in api.classes.values() {
            for (index, callable) in class
                .members
                .iter()
                .enumerate()
                .filter(|it| it.1.is_free && !(it.1.is_jdks() && it.1.has_receiver()))
            {
                let supertypes = api
                    .classes
                    .get(&erased(&callable.result))
                    .into_iter()
                    .flat_map(|it| &it.supertypes);
                supertypes.for_each(|it| {
                    makers.entry(it.clone()).or_default().push((class.name.clone(), index))
                });
            }
        }
        api.makers = makers;
        api
    }

    pub fn class(&self, ty: &str) -> Option<&Class> {
        self.classes.get(ty.split('<').next()?).filter(|_| !ty.ends_with(']'))
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.values()
    }

    pub fn members(&self, ty: &str) -> &[Callable] {
        self.class(ty).map_or(&[], |it| &it.members)
    }

    pub fn makers(&self, ty: &str) -> Vec<&Callable> {
        self.makers
            .get(&erased(ty))
            .into_iter()
            .flatten()
            .map(|(class, index)| &self.classes[class].members[*index])
            .collect()
    }

    /// As the receiver's class has it, or else as its own does.
    pub fn find(
        &self,
        member: &Member,
        is_field: bool,
        receiver: Option<&str>,
    ) -> Option<&Callable> {
        let fits = |it: &&Callable| {
            it.name == member.name && it.erased == member.parameters && it.is_field == is_field
        };
        receiver
            .into_iter()
            .chain([&*member.class])
            .find_map(|ty| self.members(ty).iter().find(fits))
    }

    /// The types of the receiver, if it has one, and of the parameters; then that of the result.
    /// `ty` is the receiver's, or for a constructor the type that is wanted.
    pub fn signature(&self, callable: &Callable, ty: &str) -> (Vec<String>, String) {
        let bounds = &self.classes[&callable.owner].bounds;
        let given = Some(arguments(ty)).filter(|it| it.len() == bounds.len());
        let given: Vec<_> = given.map_or_else(
            || bounds.iter().map(String::as_str).collect(),
            |it| it.into_iter().map(without_wildcard).collect(),
        );
        let own = applied(&callable.owner, &given);
        let parameters = callable.parameters.iter().map(|it| substituted(it, &given));
        let inputs =
            callable.has_receiver().then(|| own.clone()).into_iter().chain(parameters).collect();
        (
            inputs,
            if callable.is_constructor() { own } else { substituted(&callable.result, &given) },
        )
    }

    /// Without boxing, and by erasures.
    pub fn is_subtype(&self, from: &str, to: &str) -> bool {
        let (from, to) = (erased(from), erased(to));
        match (
            Primitive::named(&from),
            Primitive::named(&to),
            from.strip_suffix("[]").zip(to.strip_suffix("[]")),
        ) {
            (Some(from), Some(to), _) => from.widens_to(to),
            (None, None, Some((from, to))) => {
                from == to || Primitive::named(from).is_none() && self.is_subtype(from, to)
            }
            (None, None, None) => {
                from != "void"
                    && (from == to
                        || from == NULL
                        || to == OBJECT
                        || self.class(&from).is_some_and(|it| it.supertypes.contains(&to)))
            }
            _ => false,
        }
    }

    /// Whether a value of one type can be passed as another, with no cast.
    pub fn fits(&self, from: &str, to: &str) -> bool {
        let converted = Primitive::named(from)
            .map(|it| format!("java.lang.{}", it.box_name()))
            .or(Primitive::boxed_in(from).map(|it| it.name().to_owned()));
        let (given, wanted) = (arguments(from), arguments(to));
        let agrees = |(given, wanted): (&&str, &&str)| {
            given == wanted
                || wanted.starts_with('?')
                    && self.is_subtype(without_wildcard(given), without_wildcard(wanted))
        };
        (self.is_subtype(from, to) || converted.is_some_and(|it| self.is_subtype(&it, to)))
            && given.iter().zip(&wanted).all(agrees)
    }

    /// The package that code has to be in to name a type, where not any will do. None if no code can.
    pub fn package_for<'a>(&self, ty: &'a str) -> Option<Option<&'a str>> {
        let name = ty.split(['<', '[']).next()?;
        match self.classes.get(name) {
            Some(class) => Some((!class.is_public).then(|| package_of(name))),
            None => (name.starts_with("java.") && !name.contains('$')
                || Primitive::named(name).is_some())
            .then_some(None),
        }
    }
}
