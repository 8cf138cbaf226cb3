"""Hooks pytest and unittest if they are ever imported, and serves the other hooks."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

OURS = ("cadre_pytest", "cadre_report", "cadre_unittest")


class Importer:
    def find_spec(self, name: str, path=None, target=None):
        if name in OURS:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name == "_pytest" and "CADRE_REPORTS" in os.environ:
            plugins = ["cadre_pytest", os.environ.get("PYTEST_PLUGINS")]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_hook(module) -> None:
                execute(module)
                __import__("cadre_unittest").hook(module.TextTestRunner)

            vars(spec.loader)["exec_module"] = execute_and_hook
        return spec

    def create_module(self, _spec) -> None:
        pass

    def exec_module(self, module) -> None:
        module.__file__ = os.path.join(
            os.path.dirname(__file__), f"{module.__name__}.py"
        )
        with open(module.__file__, "rb") as source:
            code = compile(source.read(), f"<{module.__name__}>", "exec")
        exec(code, vars(module))  # noqa: S102

    def invalidate_caches(self) -> None:
        pass


sys.meta_path.insert(0, Importer())
