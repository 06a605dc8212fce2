"""Querying and rewriting a million records, against the tf.data scripts. Both are timed as whole processes."""

import json
import subprocess
import sys
import tempfile

from measuring import BENCH, STUDIO, alternate, clear, print_row, timed

WHERE = '"image/class/label" = 3 AND score > 0.5'
SCRIPT = [sys.executable, BENCH / "records.py"]
# It prints the seconds from Enter until the table shows the answer, for each query after the first.
IN_THE_WINDOW = """
import json, sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from tfrecord_studio.gui.window import MainWindow
application, window = QApplication(), MainWindow()
viewer, workspace = window.viewer, window.viewer.workspace
def settle():
    while workspace.busy or workspace.browsing.busy:
        application.processEvents()
        time.sleep(0.001)
    window.repaint()
window.show()
window.open_paths([Path(sys.argv[1])])
settle()
viewer.pages.setCurrentWidget(viewer.table)
seconds = []
for label in range(10):
    viewer.sql.setText(sys.argv[2].replace("= 3", f"= {label}"))
    started = time.perf_counter()
    viewer.sql.returnPressed.emit()
    settle()
    seconds.append(time.perf_counter() - started)
    assert 45_000 < viewer.table.table.rows.count < 55_000
    time.sleep(1)
print(json.dumps(seconds[1:]))
window.close()
"""


def main(data, rounds):
    file, output = data / "million.tfrecord", data / "filtered.tfrecord"
    if not file.exists():
        subprocess.run([*SCRIPT, "make", file], check=True)
    peaks = []

    def ours(*words, home=None):
        clear(*data.glob("filtered.*"))
        run = timed([*STUDIO, *words, "--where", WHERE], home)
        peaks.append(run.together_mb)
        return run.seconds

    with tempfile.TemporaryDirectory() as home:
        ours("show", file, "--count", 1, home=home)
        seconds = alternate(
            rounds,
            first=lambda: ours("show", file, "--count", 1),
            query=lambda: timed([*SCRIPT, "query", file]).seconds,
            rewrite=lambda: ours("rewrite", file, "-o", output, home=home),
            filter=lambda: timed([*SCRIPT, "filter", file, output]).seconds,
        )
    clear(*data.glob("filtered.*"))
    for title, own, theirs, target in (
        ("The first query", "first", "query", "1×"),
        ("A filtering `rewrite` after it", "rewrite", "filter", "3×"),
    ):
        ratio = f"{seconds[theirs] / seconds[own]:.2f}× as fast"
        print_row(f"{title}, against `{theirs}`", f"{seconds[own]:.2f} s", f"{seconds[theirs]:.2f} s", ratio, target)
    print_row("All processes of either command", f"{max(peaks):.0f} MB", "", "", "under 600 MB")
    window = timed([sys.executable, "-c", IN_THE_WINDOW, file, WHERE])
    print_row(
        "The slowest of nine queries in the window",
        f"{1000 * max(json.loads(window.output)):.0f} ms",
        "",
        "",
        "within 300 ms",
    )
    print_row(
        "The window and all its processes, from opening on", f"{window.together_mb:.0f} MB", "", "", "under 600 MB"
    )
