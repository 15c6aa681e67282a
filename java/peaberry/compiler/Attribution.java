package peaberry.compiler;

import static peaberry.wire.Json.object;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Joins one file's outline with the types and symbols that javac found for it. */
final class Attribution {
  private final Trees trees;
  private final Types types;
  private final Elements elements;
  private final List<Object> typeTable = new ArrayList<>();
  private final Map<String, Integer> typesByName = new HashMap<>();
  private final Map<TypeMirror, Integer> typesSeen = new IdentityHashMap<>();
  private final List<Object> symbolTable = new ArrayList<>();
  private final Map<Element, Integer> symbolsSeen = new IdentityHashMap<>();
  private final List<Object> inherited = new ArrayList<>();

  Attribution(JavacTask task) {
    trees = Trees.instance(task);
    types = task.getTypes();
    elements = task.getElements();
  }

  Object export(Source source, Outline outline) {
    int[] offsets = source.utf8Offsets();
    List<Object> nodes = new ArrayList<>();
    List<Object> literals = new ArrayList<>();
    List<Object> faces = new ArrayList<>();
    for (Outline.Node node : outline.nodes) {
      Tree tree = node.path.getLeaf();
      Element element = trees.getElement(node.path);
      if (tree instanceof com.sun.source.tree.ClassTree && element instanceof TypeElement) {
        addInherited(nodes.size(), (TypeElement) element);
      } else if (tree.getKind() == Tree.Kind.LAMBDA_EXPRESSION) {
        faces.add(new Object[] {nodes.size(), type(trees.getTypeMirror(node.path))});
      } else if (tree instanceof LiteralTree) {
        literals.add(new Object[] {nodes.size(), constant(((LiteralTree) tree).getValue())});
      }
      nodes.add(
          new Object[] {
            tree.getKind(),
            node.role,
            node.parent,
            offsets[node.start],
            offsets[Math.min(node.end, offsets.length - 1)],
            tree instanceof ExpressionTree ? type(typeOf(node.path)) : null,
            symbol(element)
          });
    }
    return object(
        "text",
        source.text,
        "recoded",
        source.recoded(),
        "nodes",
        nodes,
        "literals",
        literals,
        "faces",
        faces,
        "inherited",
        inherited,
        "math",
        mathMethods(source),
        "types",
        typeTable,
        "symbols",
        symbolTable);
  }

  /** A number's bits or a string's UTF-16 units, which JSON carries whatever they are. */
  private static Object constant(Object value) {
    if (value instanceof String) {
      return ((String) value).chars().boxed().toArray();
    } else if (value instanceof Float) {
      return Float.floatToIntBits((Float) value);
    } else if (value instanceof Double) {
      return Double.doubleToLongBits((Double) value);
    } else if (value instanceof Character) {
      return (int) (Character) value;
    }
    return value instanceof Boolean ? (Object) ((Boolean) value ? 1 : 0) : value;
  }

  /** A lambda stands for its result. */
  private TypeMirror typeOf(TreePath path) {
    TypeMirror type = trees.getTypeMirror(path);
    if (path.getLeaf().getKind() != Tree.Kind.LAMBDA_EXPRESSION) {
      return type;
    }
    if (type == null || type.getKind() != TypeKind.DECLARED) {
      return null;
    }
    TypeElement face = (TypeElement) types.asElement(type);
    for (ExecutableElement method : ElementFilter.methodsIn(elements.getAllMembers(face))) {
      if (method.getModifiers().contains(Modifier.ABSTRACT) && !isOfObject(method, face)) {
        return ((ExecutableType) types.asMemberOf((DeclaredType) type, method)).getReturnType();
      }
    }
    return null;
  }

  private boolean isOfObject(ExecutableElement method, TypeElement face) {
    TypeElement object = elements.getTypeElement("java.lang.Object");
    return ElementFilter.methodsIn(object.getEnclosedElements()).stream()
        .anyMatch(own ->
            own.getModifiers().contains(Modifier.PUBLIC) && elements.overrides(method, own, face));
  }

  private void addInherited(int node, TypeElement type) {
    for (Element member : elements.getAllMembers(type)) {
      if (member.getEnclosingElement() != type && !(member instanceof ExecutableElement)) {
        inherited.add(new Object[] {node, symbol(member)});
      }
    }
  }

  private List<Object> mathMethods(Source source) {
    List<Object> methods = new ArrayList<>();
    if (source.text.contains("Math")) {
      TypeElement math = elements.getTypeElement("java.lang.Math");
      for (ExecutableElement method : ElementFilter.methodsIn(math.getEnclosedElements())) {
        if (method.getModifiers().contains(Modifier.PUBLIC)) {
          methods.add(symbol(method));
        }
      }
    }
    return methods;
  }

  private Integer type(TypeMirror type) {
    if (type == null
        || type.getKind() == TypeKind.EXECUTABLE
        || type.getKind() == TypeKind.PACKAGE) {
      return null;
    }
    Integer index = typesSeen.get(type);
    if (index == null) {
      boolean primitive = type.getKind().isPrimitive();
      // The text of a primitive type may carry annotations or a constant.
      String name = (primitive ? types.getPrimitiveType(type.getKind()) : type).toString();
      String binary = primitive ? name : erased(type, true);
      // Type variables and local classes may share a name.
      String key = name + " " + binary;
      index = typesByName.get(key);
      if (index == null) {
        index = typeTable.size();
        typesByName.put(key, index);
        typeTable.add(
            object(
                "name",
                name,
                "erased",
                primitive ? name : erased(type, false),
                "binary",
                binary,
                "lineage",
                lineage(type)));
      }
      typesSeen.put(type, index);
    }
    return index;
  }

  /** The binary names of an exception's class and its superclasses. Other types have none. */
  private List<Object> lineage(TypeMirror type) {
    List<Object> names = new ArrayList<>();
    for (TypeMirror at = type; at.getKind() == TypeKind.DECLARED; ) {
      TypeElement element = (TypeElement) types.asElement(at);
      names.add(elements.getBinaryName(element));
      if (element.getQualifiedName().contentEquals("java.lang.Throwable")) {
        return names;
      }
      at = element.getSuperclass();
    }
    return List.of();
  }

  private String erased(TypeMirror type, boolean binary) {
    if (type.getKind() == TypeKind.MODULE) {
      return "";
    }
    TypeMirror erased = types.erasure(type);
    if (erased.getKind() == TypeKind.ARRAY) {
      return erased(((ArrayType) erased).getComponentType(), binary) + "[]";
    } else if (erased.getKind() != TypeKind.DECLARED) {
      return (erased.getKind().isPrimitive() ? types.getPrimitiveType(erased.getKind()) : erased)
          .toString();
    }
    TypeElement element = (TypeElement) types.asElement(erased);
    return (binary ? elements.getBinaryName(element) : element.getQualifiedName()).toString();
  }

  private Integer symbol(Element element) {
    if (element == null) {
      return null;
    }
    Integer index = symbolsSeen.get(element);
    if (index != null) {
      return index;
    }
    Element owner = element instanceof TypeElement ? element : element.getEnclosingElement();
    Map<String, Object> symbol =
        object(
            "name", element.getSimpleName(),
            "kind", element.getKind(),
            "class",
                owner instanceof TypeElement ? elements.getBinaryName((TypeElement) owner) : "",
            "is_static", element.getModifiers().contains(Modifier.STATIC),
            "is_final", element.getModifiers().contains(Modifier.FINAL),
            "is_private", element.getModifiers().contains(Modifier.PRIVATE));
    if (element instanceof VariableElement) {
      symbol.put("ty", type(element.asType()));
      symbol.put("constant", constant(((VariableElement) element).getConstantValue()));
      symbol.put("is_volatile", element.getModifiers().contains(Modifier.VOLATILE));
    } else if (element instanceof ExecutableElement) {
      ExecutableElement method = (ExecutableElement) element;
      List<Object> parameters = new ArrayList<>();
      for (TypeMirror parameter : ((ExecutableType) method.asType()).getParameterTypes()) {
        parameters.add(type(parameter));
      }
      symbol.put("ty", type(method.getReturnType()));
      symbol.put("parameters", parameters);
      symbol.put("throws", !method.getThrownTypes().isEmpty());
      symbol.put("is_varargs", method.isVarArgs());
      symbol.put("in_final_class", owner.getModifiers().contains(Modifier.FINAL));
      symbol.put("is_generic", !method.getTypeParameters().isEmpty());
    }
    symbolsSeen.put(element, symbolTable.size());
    symbolTable.add(symbol);
    return symbolTable.size() - 1;
  }
}
