@echo off
setlocal
rem Another Python on this machine must not lend us its packages.
set "PYTHONHOME="
set "PYTHONPATH="
set "PYTHONNOUSERSITE=1"
"%~dp0python\python.exe" -P -m tfrecord_studio.gui %*
