//! Locals, fields and array elements: where a name points, and what reading or writing it does.

use super::{Machine, Obstacle, Step};
use crate::solve::term::{Function, Known, Slot, Sort, Term};
use crate::syntax::{Constant, Kind, Node, Primitive, Role, Symbol, SymbolKind, Type};

pub enum Location<'t> {
    Local(&'t Symbol),
    /// With its object, unless it is static.
    Field(&'t Symbol, Option<Term<'t>>),
    Element(Slot, [Term<'t>; 2]),
}

impl<'t> Machine<'_, 't> {
    pub(super) fn symbol_of(node: Node<'t>) -> Step<&'t Symbol> {
        node.symbol().ok_or_else(|| Obstacle::unsupported(node))
    }

    pub(super) fn declared_type(node: Node<'t>) -> Step<&'t Type> {
        node.tree.type_of(Self::symbol_of(node)?).ok_or_else(|| Obstacle::unsupported(node))
    }

    pub(super) fn element_slot(array: Node<'t>) -> Step<Slot> {
        let element = Self::type_of(array)?
            .binary
            .strip_suffix("[]")
            .ok_or_else(|| Obstacle::unsupported(array))?;
        Ok(Slot::Element(Primitive::named(element)))
    }

    pub(super) fn bind(&mut self, variable: Node<'t>, value: Term<'t>) -> Step {
        self.state.locals.insert(Self::symbol_of(variable)?.name.clone(), value);
        Ok(())
    }

    pub(super) fn local(&self, node: Node<'t>) -> Step<Term<'t>> {
        let sort = Sort::of(Self::declared_type(node)?.primitive());
        let value =
            self.state.locals.get(&Self::symbol_of(node)?.name).filter(|it| it.sort == sort);
        value.copied().ok_or_else(|| Obstacle::unsupported(node))
    }

    pub(super) fn declare(&mut self, variable: Node<'t>) -> Step {
        let ty = Self::declared_type(variable)?;
        let value = match variable.child(Role::Initializer) {
            Some(value) => self.evaluate_as(value, ty)?,
            None => self.terms.constant(Sort::of(ty.primitive()), 0),
        };
        self.bind(variable, value)
    }

    pub(super) fn constant(&self, value: &Constant, ty: &Type) -> Term<'t> {
        match value {
            Constant::Bits(bits) => self.terms.constant(Sort::of(ty.primitive()), *bits),
            Constant::Text(units) => self.text(units),
        }
    }

    /// The object that a member's simple name belongs to.
    pub(super) fn implicit_owner(&self, node: Node<'t>, member: &Symbol) -> Step<Term<'t>> {
        let this = self.frame.this.ok_or_else(|| Obstacle::unsupported(node))?;
        let class = node.member().parent();
        let has_no_outer = class.parent().id == 0 || class.symbol().is_some_and(|it| it.is_static);
        if member.class == node.class_name() || has_no_outer {
            return Ok(this);
        }
        // It is inherited, or it is a member of an enclosing object.
        let role = format!("owner of {}.{} in {}", member.class, member.name, node.class_name());
        Ok(self.terms.object(Function::Unknown(0, role), &[this]))
    }

    /// A name, a field access or an array access, as a value.
    pub(super) fn read(&mut self, node: Node<'t>) -> Step<Term<'t>> {
        let name = node.symbol().map(|it| &*it.name).filter(|_| node.kind() != Kind::ArrayAccess);
        match (name, node.operand()) {
            (Some("this" | "super"), outer) => {
                let this = self.frame.this.ok_or_else(|| Obstacle::unsupported(node))?;
                let role = format!("{} in {}", node.text(), node.class_name());
                Ok(outer.map_or(this, |_| self.terms.object(Function::Unknown(0, role), &[this])))
            }
            (Some("class"), Some(class)) => {
                Ok(self.terms.known(Known::Class(Self::type_of(class)?.binary.clone())))
            }
            (Some("length"), Some(array)) if Self::element_slot(array).is_ok() => {
                let array = self.evaluate(array)?;
                self.require_object(node, array);
                Ok(array.array_length())
            }
            _ => {
                let location = self.locate(node)?;
                self.load(node, &location)
            }
        }
    }

    pub(super) fn locate(&mut self, node: Node<'t>) -> Step<Location<'t>> {
        if node.kind() == Kind::ArrayAccess {
            let array = Self::part(node, Role::Expression)?;
            let at = [
                self.evaluate(array)?,
                self.evaluate_to(Self::part(node, Role::Index)?, Primitive::Int)?,
            ];
            return Ok(Location::Element(Self::element_slot(array)?, at));
        }
        let symbol = Self::symbol_of(node)?;
        let named = node
            .operand()
            .filter(|it| it.is_expression())
            .map(|it| self.evaluate(it))
            .transpose()?;
        Ok(match named {
            _ if symbol.is_local() => Location::Local(symbol),
            _ if symbol.is_static => Location::Field(symbol, None),
            Some(object) => Location::Field(symbol, Some(object)),
            None => Location::Field(symbol, Some(self.implicit_owner(node, symbol)?)),
        })
    }

    fn check_access(&mut self, node: Node<'t>, location: &Location<'t>) {
        match *location {
            Location::Field(_, Some(object)) => self.require_object(node, object),
            Location::Element(_, [array, index]) => {
                self.require_object(node, array);
                let length = array.array_length();
                self.fail_if(
                    node,
                    !index.at_least(0).and(index.below(length)),
                    "ArrayIndexOutOfBoundsException",
                    &[index, length],
                );
            }
            _ => {}
        }
    }

    fn field_slot(node: Node<'t>, field: &Symbol) -> Step<Slot> {
        let ty = Self::declared_type(node)?.binary.clone();
        Ok(Slot::Field {
            class: field.class.clone(),
            name: field.name.clone(),
            ty,
            is_final: field.is_final,
        })
    }

    pub(super) fn load(&mut self, node: Node<'t>, location: &Location<'t>) -> Step<Term<'t>> {
        self.check_access(node, location);
        let (field, at) = match location {
            Location::Element(slot, at) => return Ok(self.state.world.read(slot, at)),
            Location::Local(symbol) => {
                let constant =
                    symbol.constant.as_ref().zip(node.ty()).map(|(it, ty)| self.constant(it, ty));
                return constant.map_or_else(|| self.local(node), Ok);
            }
            Location::Field(field, object) => (field, object.as_slice()),
        };
        if let Some(value) = &field.constant {
            return Ok(self.constant(value, Self::declared_type(node)?));
        }
        let is_initialising = self.bench.unit.is_initialiser();
        if field.kind == SymbolKind::EnumConstant
            && !(is_initialising && self.bench.unit.body.class_name().starts_with(&field.class))
        {
            return Ok(self.terms.known(Known::EnumConstant {
                class: field.class.clone(),
                name: field.name.clone(),
            }));
        }
        if field.is_volatile && self.is_proving() {
            self.unknown_effect(node, "a volatile field", at);
        }
        // `System.out` is final, and changes all the same.
        let never_changes = field.is_final && !is_initialising && field.class != "java.lang.System";
        let world = if never_changes { self.terms.start() } else { self.state.world };
        Ok(world.read(&Self::field_slot(node, field)?, at))
    }

    pub(super) fn store(
        &mut self,
        node: Node<'t>,
        location: &Location<'t>,
        value: Term<'t>,
    ) -> Step {
        self.check_access(node, location);
        match location {
            Location::Local(symbol) => _ = self.state.locals.insert(symbol.name.clone(), value),
            Location::Field(field, object) => {
                self.state.world = self.state.world.write(
                    &Self::field_slot(node, field)?,
                    object.as_slice(),
                    value,
                );
                if field.is_volatile && self.is_proving() {
                    self.unknown_effect(node, "a volatile field", &[]);
                }
            }
            Location::Element(slot, at) => {
                if value.sort == Sort::Object && self.is_proving() {
                    let misfits = self.unknown(node, "misfits", Sort::Bool, &[at[0], value]);
                    self.fail_if(node, misfits, "ArrayStoreException", &[value]);
                }
                self.state.world = self.state.world.write(slot, at, value);
            }
        }
        Ok(())
    }
}
