"""Install Parlour outside its checkout, as users do, and use it from an empty folder.

    python tests/installs.py PYTHON...

With each interpreter it tries a wheel and the git URL of the last commit. With the first it also
tries each extra alone, and an install and a home that cannot be written to. It needs a package
index, takes the newest releases unless PIP_CONSTRAINT is set, and takes some minutes for each.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BRIEF = "--steps 2 --validations 1 --out run"
FEW = f"{BRIEF} --validation-examples 2 --test-examples 2"
TORCHRUN = "torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1"
CUES = "1\n00:00:01,000 --> 00:00:02,000\n- Hi.\n- Ho.\n"
FILES = {"film.srt": CUES, "chat.txt": "".join(f"1 is it {n} ?\tit is {n}\n" for n in range(40))}
WAVE = "import wave; w = wave.open('a.wav', 'w'); w.setparams((1, 2, 8000, 0, 'NONE', ''))"
# Commands, or else Python, of which the last needs the extra.
USES = {
    "text": ["parlour train expert --data chat.txt --steps 2 --out run"],
    "trees": [f"parlour train parse {FEW}", "parlour predict run Hello"],
    "audio": [
        f"{WAVE}; w.writeframes(bytes(range(200))); w.close()",
        f"parlour train speech {FEW}",
        "parlour predict run a.wav",
    ],
    "chat": ["parlour data show film.srt", f"parlour train chat {FEW}"],
    "guesswhat": [f"parlour train guesswhat {BRIEF} --test-games 2 --validation-games 2"],
    "parquet": ["import pyarrow.parquet, parlour.tables.formats.parquet"],
    "data": ["import pooch, parlour.corpora.dialogues.public"],
    "ray": ["import parlour.study.cluster"],
    "parallel": [f"{TORCHRUN} -m parlour train parse {FEW}"],
    "convlab": ["import fuzzywuzzy.fuzz, tqdm, parlour.tasks.concierge.convlab"],
}


def call(*words, check=True, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    if check and done.returncode:
        sys.exit(f"{' '.join(map(str, words))}\n{done.stdout}{done.stderr}")
    return done


def pip(venv, *words):
    call(venv / "bin/python", "-m", "pip", *words)


def demo(venv, *before, **environment):
    with tempfile.TemporaryDirectory() as empty:
        Path(empty).chmod(0o777)
        line = [*before, venv / "bin/parlour", "demo", "--json"]
        done = call(*line, cwd=empty, env=os.environ | environment)
    assert json.loads(done.stdout)["eval"]["success"] > 0.97


def extra_alone(name, python, base, wheel, scratch):
    """On top of the base install, which spares installing torch again."""
    venv = scratch / f"with-{name}"
    call(python, "-m", "venv", venv)
    (packages,) = base.glob("lib/*/site-packages")
    (own,) = venv.glob("lib/*/site-packages")
    (own / "base.pth").write_text(str(packages))
    pip(venv, "install", f"{wheel}[{name}]")
    folder = scratch / f"using-{name}"
    folder.mkdir()
    for file, text in FILES.items():
        (folder / file).write_text(text)
    for use in USES[name]:
        words = ["-m", *use.split()] if not use.startswith("import") else ["-c", use]
        if use is USES[name][-1] and name not in ("data", "parquet", "convlab"):
            refused = call(base / "bin/python", *words, cwd=folder, check=False)
            assert f"[{name}]" in refused.stderr, refused.stderr
        call(venv / "bin/python", *words, cwd=folder)


def read_only(venv):
    """Root may write anywhere, so it gives that power up."""
    call("chmod", "-R", "a-w", venv)
    powerless = []
    if os.geteuid() == 0:
        powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]
    assert call(*powerless, "touch", venv / "file", check=False).returncode
    demo(venv, *powerless, HOME=str(venv), XDG_CACHE_HOME=str(venv / "cache"))
    call("chmod", "-R", "u+w", venv)


def main(pythons):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"].keys() - {"all", "dev"} == USES.keys()
    for python in pythons:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            version = call(python, "--version").stdout.strip()
            venv = scratch / "base"
            call(python, "-m", "venv", venv)
            pip(venv, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
            (wheel,) = scratch.glob("*.whl")
            for source in (f"git+{ROOT.as_uri()}", wheel):
                pip(venv, "uninstall", "--yes", "parlour")
                pip(venv, "install", source)
                assert [*venv.glob("lib/*/site-packages/parlour/py.typed")]
                if source == wheel and python == pythons[0]:
                    read_only(venv)
                    print(f"{version}: {source}, read-only", flush=True)
                else:
                    demo(venv)
                    print(f"{version}: {source}", flush=True)
            for name in USES if python == pythons[0] else ():
                extra_alone(name, python, venv, wheel, scratch)
                print(f"{version}: [{name}] alone", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
