"""With no sandbox, a job can start any interpreter, as `conda run` and `hatch run` do.

Each imports this as `sitecustomize`, which leads its editable installs to the worktree.
"""

import os
import sys


def redirect(path):
    real = os.path.realpath(path) + os.sep

    def is_in(folder):
        return real.startswith(os.path.realpath(folder) + os.sep)

    owners, worktree = os.environ["CADRE_CHECKOUT"], os.environ["CADRE_WORKTREE"]
    is_installed = is_in(os.path.dirname(os.__file__)) or "site-packages" in real
    if not is_in(owners) or is_in(worktree) or is_installed:
        return path
    below = os.path.relpath(real, os.path.realpath(owners))
    return os.path.normpath(os.path.join(worktree, below))


if "CADRE_CHECKOUT" in os.environ and "CADRE_WORKTREE" in os.environ:
    sys.path[:] = map(redirect, sys.path)
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(finder, "MAPPING", {})
            mapping.update({package: redirect(mapping[package]) for package in mapping})

# Hand over to the module of this name that this one hides, if there is one.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this
