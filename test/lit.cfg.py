# ruff: noqa: F821 (lit defines `config`)
import os
import shlex

import lit.formats

config.name = "opmath"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".td"]
config.excludes = ["Stored"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
for name, library in [("%plugin", "OpmathTestPlugin"), ("%opmath-plugin", "OpmathPlugin")]:
    path = os.path.join(config.build_dir, "lib", f"lib{library}.so")
    config.substitutions.append((name, shlex.quote(path)))
folders = [f"{config.test_source_root}/../include", f"{config.llvm_tools_dir}/../include"]
config.substitutions.append(("%includes", shlex.join(f"-I{folder}" for folder in folders)))
