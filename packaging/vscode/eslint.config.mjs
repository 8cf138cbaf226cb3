import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const staysText = "Text from models and files must stay text";

export default defineConfig(
  { ignores: ["dist", "src/generated", "eslint.config.mjs"] },
  js.configs.recommended,
  ts.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/views/messages.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|MarkdownString)$/]",
          message: `${staysText}.`,
        },
        {
          selector:
            "Identifier[name=/^show((Information|Warning|Error)Message|InputBox|QuickPick)$/]",
          message: `${staysText}: go through views/messages.ts.`,
        },
      ],
    },
  },
);
