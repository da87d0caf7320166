/** A lint plugin that holds the layers of docs/architecture.md apart. */
import { dirname, join, relative } from "node:path";

const repo = join(import.meta.dirname!, "..");

/** What the files under each path may import. The first match decides. */
const LAYERS: [from: RegExp, allowed: RegExp, reason: string][] = [
  [/^client\/libraries\//, /^(?!client\/)/, "it is bundled alone, and would get a second copy"],
  [
    /^client\//,
    /^(client\/|protocol\/|@jridgewell\/trace-mapping$|error-stack-parser-es\/|dom-accessibility-api$|fastest-levenshtein$|tabbable$|@vue\/shared$)/,
    "the page gets only its own files, the protocol and a few small packages",
  ],
  [
    /^plugins\//,
    /^(node:|plugins\/|protocol\/|server\/bridge\/\w+\.gen)/,
    "plugins run in the user's Node, with no packages",
  ],
  [
    /^editor\//,
    /^(?!server\/|client\/|plugins\/|@modelcontextprotocol)/,
    "the editor knows nothing of MCP or the browser",
  ],
  [/^protocol\//, /^protocol\//, "the browser, Node and Deno share the protocol"],
  [
    /^server\/bridge\//,
    /^(node:|protocol\/|server\/(bridge\/|version))/,
    "a page must have no road to a file",
  ],
  [/^server\/mcp\/sdk\.ts/, /^/, ""],
  [
    /^server\/tools\/(?!mod)/,
    /^(?!server\/tools\/|server\/bridge\/|editor\/(?!mod)|@modelcontextprotocol)/,
    "a tool uses neither another tool nor a layer's insides",
  ],
  [
    /^server\//,
    /^(?!client\/|editor\/(?!mod)|@modelcontextprotocol)/,
    "only server/mcp/sdk.ts knows the SDK, and the editor is used through its mod.ts",
  ],
];

const PRIVATE_FIELD =
  /^(__v|__file$|__name$|__hmrId$|_(vnode|instance|rawValue|value|s|p)$|subTree$|setupState$|appContext$)/;

function pathOf(context: Deno.lint.RuleContext): string {
  return relative(repo, context.filename).replaceAll("\\", "/");
}

const plugin: Deno.lint.Plugin = {
  name: "vuesonde",
  rules: {
    "layers": {
      create(context) {
        const file = pathOf(context);
        const [, allowed, reason] = LAYERS.find(([from]) => from.test(file)) ?? [];
        const check = ({ source }: { source: Deno.lint.Node | null }) => {
          if (!allowed || source?.type !== "Literal") return;
          const specifier = String(source.value);
          const target = specifier.startsWith(".")
            ? join(dirname(file), specifier).replaceAll("\\", "/")
            : specifier;
          if (allowed.test(target)) return;
          context.report({ node: source, message: `${file} may not import ${target}: ${reason}.` });
        };
        return {
          ImportDeclaration: check,
          ImportExpression: check,
          ExportAllDeclaration: check,
          ExportNamedDeclaration: check,
        };
      },
    },
    "constant-exports": {
      create(context) {
        if (!pathOf(context).startsWith("client/")) return {};
        const message =
          "The client's two scripts share exports by value, so none may be reassigned.";
        return {
          'ExportNamedDeclaration > VariableDeclaration[kind="let"]': (node: Deno.lint.Node) =>
            context.report({ node, message }),
        };
      },
    },
    "private-fields": {
      create(context) {
        if (!/^client\/(?!vue\/|patches\/|guard\/|replay\/|adapters\/)/.test(pathOf(context))) {
          return {};
        }
        const check = (node: Deno.lint.Node) => {
          if (node.type !== "Identifier" || !PRIVATE_FIELD.test(node.name)) return;
          context.report({
            node,
            message:
              `Only client/vue/, patches/, guard/, replay/ and adapters/ may name the private ${node.name}.`,
          });
        };
        return {
          "MemberExpression": (node) => check(node.property),
          "Property": (node) => check(node.key),
        };
      },
    },
  },
};

export default plugin;
