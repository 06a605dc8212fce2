"""Builds the portable Windows ZIP, on any system:  ./run build-windows [FOLDER]"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from PIL import ImageQt

from tfrecord_studio.gui.theme import icon_image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
NAME = "TFRecord Studio"
PYTHON = "3.11"
QT = "PySide6-Essentials==6.8.*"  # Later ones do not start under Wine, and we ship only what we can test.
COMPILER = "ziglang==0.15.*"
ICON_SIDES = (16, 24, 32, 48, 64, 128, 256)
# Nothing runs these. TensorFlow's headers also have paths that are too long for Explorer to unpack.
NEEDLESS = (
    "conda-meta", "include", "libs", "Tools", "Scripts", "Library/include", "Library/lib", "Lib/test", "Lib/idlelib",
    "Lib/site-packages/bin", "Lib/site-packages/tensorflow/include", "Lib/site-packages/tensorflow/xla_aot_runtime_src",
    "Lib/site-packages/PySide6/qml", "Lib/site-packages/PySide6/include", "Lib/site-packages/clang",
)  # fmt: skip


def run(*words: object) -> None:
    subprocess.run(list(map(str, words)), check=True)


def find_tool(name: str) -> str:
    folders = [os.environ.get("PATH", ""), str(ROOT / ".tools" / "bin"), str(ROOT / ".tools" / "Scripts")]
    return shutil.which(name, path=os.pathsep.join(folders)) or sys.exit(f"Building needs {name}. Please install it.")


def install_for_windows(site_packages: Path, *requirements: object) -> None:
    platform = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
    run(
        find_tool("uv"),
        "pip",
        "install",
        "--quiet",
        "--link-mode",
        "copy",
        "--target",
        site_packages,
        *platform,
        *requirements,
    )


def compile_for_windows(output: Path, *arguments: object) -> None:
    zig = (find_tool("uv"), "tool", "run", "--quiet", "--from", COMPILER, "python-zig")
    run(*zig, "cc", "-target", "x86_64-windows-gnu", "-Os", "-s", "-o", output, *arguments)


def add_python(folder: Path, scratch: Path) -> None:
    channel = ("--override-channels", "--channel", "conda-forge", "--platform", "win-64")
    run(
        find_tool("micromamba"),
        "create",
        "--yes",
        "--quiet",
        "--always-copy",
        "--prefix",
        folder,
        *channel,
        f"python={PYTHON}",
    )
    run(find_tool("uv"), "build", "--quiet", "--out-dir", scratch, ROOT)
    install_for_windows(folder / "Lib" / "site-packages", *scratch.glob("*.whl"), QT)
    for name in NEEDLESS:
        if (folder / name).exists():
            shutil.rmtree(folder / name)
    for name in {"lib", "bin"}.intersection(os.listdir(folder)):  # pip, which a build on Linux puts there.
        shutil.rmtree(folder / name)
    for symbols in list(folder.rglob("*.pdb")):
        symbols.unlink()


def add_launchers(folder: Path, scratch: Path) -> None:
    icon = ImageQt.fromqimage(icon_image("app", max(ICON_SIDES)))
    icon.save(scratch / "app.ico", sizes=[(side, side) for side in ICON_SIDES])
    (scratch / "app.rc").write_text('1 ICON "app.ico"\n')
    window_program = ("-municode", "-Wl,--subsystem,windows", "-lshlwapi")
    compile_for_windows(scratch / "launcher.exe", HERE / "launcher.c", scratch / "app.rc", *window_program)
    shutil.copy(scratch / "launcher.exe", folder / f"{NAME}.exe")
    shutil.copy(HERE / "tfrecord-studio.cmd", folder)
    shutil.copy(ROOT / "LICENSE", folder / "LICENSE.txt")


def build(output_folder: Path) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = scratch / "tfrecord-studio"  # Without a space, which micromamba does not take.
        add_python(folder / "python", scratch)
        add_launchers(folder, scratch)
        folder.rename(scratch / NAME)
        stem = output_folder.resolve() / f"tfrecord-studio-{version}-windows"
        return Path(shutil.make_archive(str(stem), "zip", scratch, NAME))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=ROOT / "dist", help="Where the ZIP goes. Default: dist."
    )
    print(build(parser.parse_args().folder))
