"""Python imports this as it starts. It hooks pytest and unittest if they are ever imported.

These hooks run in the project's own interpreter, so they keep to Python 3.6.
"""

import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(os.path.abspath(__file__))


class ImportWatcher:
    def find_spec(self, name: str, path=None, target=None):
        if name == "_pytest" and "CADRE_REPORTS" in os.environ:
            if HERE not in sys.path:
                sys.path.append(HERE)
            plugins = ["cadre_pytest", os.environ.get("PYTEST_PLUGINS")]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        if name != "unittest.runner":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_hook(module) -> None:
                execute(module)
                import cadre_unittest

                cadre_unittest.hook(module.TextTestRunner)

            vars(spec.loader)["exec_module"] = execute_and_hook
        return spec

    def invalidate_caches(self) -> None:
        pass


def import_the_hidden_sitecustomize() -> None:
    """The project, or its Python, may have a module of this name too."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)
        sys.path.append(HERE)


sys.meta_path.insert(0, ImportWatcher())
import_the_hidden_sitecustomize()
