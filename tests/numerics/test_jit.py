import subprocess
import sys

CALLEE = "from explorer.numerics.jit import inner\n@inner\ndef value():\n    return {}\n"
CALLER = """from callee import value
from explorer.numerics.jit import kernel
@kernel
def call():
    return value()
print(call(), len(call.stats.cache_hits))
"""


def test_a_kernel_is_cached_until_a_callee_in_another_file_changes(tmp_path):
    def run(value):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
