"""Compile an exported model, and run it here or on an emulated Cortex-M4."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Wvla", "-Wdouble-promotion"]
SANITISED = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
CORTEX_M4 = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
BOARD = Path(__file__).with_name("board")

# Reads rows of doubles, and writes each one's probabilities and then its class.
DRIVER = """
#define MODEL_SELF_TEST
#define MODEL_NO_MAIN
#include "model.c"
#include <stdio.h>
int main(void)
{
    static double row[MODEL_COLUMNS];
    static real x[MODEL_COLUMNS];
    while (fread(row, sizeof row, 1, stdin) == 1) {
        real p[MODEL_CLASSES];
        for (int j = 0; j < MODEL_COLUMNS; j++) x[j] = (real)row[j];
        model_probabilities(x, p);
        for (int k = 0; k < MODEL_CLASSES; k++) printf("%.17g ", (double)p[k]);
        printf("%d\\n", model_predict(x));
    }
    return model_self_test();
}
"""


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=300, **options)
    assert done.returncode == 0, f"exit {done.returncode}: {done.stderr.decode()[:3000]}"
    return done.stdout.decode()


def scored(source, rows, folder, flags=SANITISED):
    """The probabilities and classes that the C gives. Its self-test must pass too."""
    (folder / "model.c").write_text(source)
    (folder / "driver.c").write_text(DRIVER)
    call("cc", *STRICT, *flags, "driver.c", "-o", "driver", "-lm", cwd=folder)
    # The leak check needs ptrace, which containers often deny; nothing here allocates.
    text = call(folder / "driver", input=rows.tobytes(), env={"ASAN_OPTIONS": "detect_leaks=0"})
    table = np.array(text.split(), dtype=float).reshape(len(rows), -1)
    return table[:, :-1], table[:, -1]


def firmware(folder, *arguments):
    """Link sources for the board, dropping what is never called."""
    call(
        "arm-none-eabi-gcc", *CORTEX_M4, "-ffunction-sections", "-fdata-sections",
        "-Wl,--gc-sections", "--specs=nano.specs", "-nostartfiles", "-T", BOARD / "memory.ld",
        BOARD / "start.c", *arguments, "-lm", "-o", "firmware.elf", cwd=folder,
    )  # fmt: skip
    return folder / "firmware.elf"


def emulate(elf):
    """Run firmware, whose clock then counts instructions. Gives its exit status and its output."""
    command = ["qemu-system-arm", "-machine", "mps2-an386", "-display", "none", "-nic", "none"]
    command += ["-semihosting", "-icount", "shift=0", "-kernel", elf]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stderr
