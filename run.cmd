@echo off
rem Sets up what is missing, then runs the app:  run [PATH or COMMAND ...]   run test [PYTEST OPTIONS]   run setup
setlocal
set "root=%~dp0"
set "environment=%root%.venv"
set "groups=--no-dev"
if "%~1"=="test" set "groups="
if "%~1"=="setup" set "groups="

rem Wine's cmd takes no notice of whether a command in a chain failed, so each test has a line of its own.
rem The stamp spares every later start the question, and lets the app start without a network.
set "stamp=%environment%\installed%groups%"
if not exist "%stamp%" goto whole_stamp
fc /b "%root%pyproject.toml" "%stamp%" >nul
if not errorlevel 1 goto run
:whole_stamp
if not exist "%environment%\installed" goto find_uv
fc /b "%root%pyproject.toml" "%environment%\installed" >nul
if not errorlevel 1 goto run

:find_uv
set "uv=uv"
uv --version >nul 2>nul
if not errorlevel 1 goto install
set "uv=%root%.tools\Scripts\uv.exe"
if exist "%uv%" goto install
set "python=py -3"
py -3 --version >nul 2>nul
if errorlevel 1 set "python=python"
%python% -c "import ensurepip" >nul 2>nul
if errorlevel 1 goto no_python
echo run: installing uv into .tools>&2
%python% -m venv --clear "%root%.tools"
if errorlevel 1 exit /b 1
"%root%.tools\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check uv >&2
if errorlevel 1 exit /b 1

:install
echo run: installing TensorFlow, Qt and the other Python packages into .venv, about 2 GB>&2
set "UV_PROJECT_ENVIRONMENT=%environment%"
"%uv%" sync --project "%root%." --inexact %groups% >&2
if errorlevel 1 exit /b 1
"%environment%\Scripts\python.exe" -m compileall -q "%root%core" "%root%gui" >&2
copy /y "%root%pyproject.toml" "%stamp%" >nul

:run
if "%~1"=="setup" exit /b 0
if "%~1"=="test" goto test
if "%~1"=="build-windows" goto build
"%environment%\Scripts\python.exe" -P -m tfrecord_studio.gui %*
exit /b %errorlevel%

:build
"%environment%\Scripts\python.exe" "%root%windows\build.py" %2
exit /b %errorlevel%

:test
cd /d "%root%"
set "QT_QPA_PLATFORM=offscreen"
rem No shift reaches the list of all arguments, so Python drops the first.
"%environment%\Scripts\python.exe" -c "import sys, pytest; sys.exit(pytest.main(['-n', 'auto', '--dist', 'worksteal', *sys.argv[2:]]))" %*
exit /b %errorlevel%

:no_python
echo run: this needs uv, or Python 3.11 to 3.14. Please install one of them.>&2
exit /b 1
