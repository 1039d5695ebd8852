"""Generates the package whorl.v1 from the API's .proto files, and builds the rest as usual."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from setuptools import setup

HERE = Path(__file__).resolve().parent
PROTO_ROOT = HERE.parent.parent / "proto"
STUBS = HERE / "src" / "whorl" / "v1"


def find_protoc() -> list[str]:
    """pip provides grpcio-tools. A build without isolation may have the system's compiler."""
    if find_spec("grpc_tools"):
        return [sys.executable, "-m", "grpc_tools.protoc"]
    if plugin := shutil.which("grpc_python_plugin"):
        return ["protoc", f"--plugin=protoc-gen-grpc_python={plugin}"]
    sys.exit("The stubs need grpcio-tools, or protoc with grpc_python_plugin.")


def run_protoc(generators: list[str], protos: list[Path]) -> None:
    outputs = [f"--{generator}_out={HERE / 'src'}" for generator in generators]
    command = [*find_protoc(), f"-I{PROTO_ROOT}", *outputs]
    subprocess.run([*command, *map(str, protos)], check=True)


def generate_stubs(protos: list[Path]) -> None:
    shutil.rmtree(STUBS, ignore_errors=True)
    run_protoc(["python", "mypy"], protos)
    run_protoc(["grpc_python", "mypy_grpc"], [PROTO_ROOT / "whorl" / "v1" / "service.proto"])
    modules = sorted(module.stem for module in STUBS.glob("*.py"))
    (STUBS / "__init__.py").write_text("".join(f"from .{name} import *\n" for name in modules))


# A source distribution has the stubs in place of the .proto files.
if found := sorted(PROTO_ROOT.glob("whorl/v1/*.proto")):
    generate_stubs(found)

# Generated code refuses to load in a runtime that is older than its generator.
setup(install_requires=[f"{name}>={version(name)}" for name in ("grpcio", "protobuf")])
