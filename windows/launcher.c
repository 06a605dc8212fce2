// "TFRecord Studio.exe": starts the window with the Python that lies beside it, and hands on its arguments.
#include <windows.h>
#include <shlwapi.h>
#include <strsafe.h>

#define MAX_LINE 32768

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, PWSTR arguments, int show) {
    static WCHAR folder[MAX_LINE], command[MAX_LINE];
    GetModuleFileNameW(NULL, folder, MAX_LINE);
    PathRemoveFileSpecW(folder);
    StringCchPrintfW(command, MAX_LINE, L"\"%ls\\python\\pythonw.exe\" -P -m tfrecord_studio.gui %ls", folder, arguments);

    // Another Python on this machine must not lend us its packages.
    SetEnvironmentVariableW(L"PYTHONHOME", NULL);
    SetEnvironmentVariableW(L"PYTHONPATH", NULL);
    SetEnvironmentVariableW(L"PYTHONNOUSERSITE", L"1");

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (CreateProcessW(NULL, command, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process)) {
        return 0;
    }
    // Explorer lets people start a program inside a ZIP archive, and then unpacks only that one file.
    MessageBoxW(NULL, L"Unpack the whole ZIP archive first, and start the app there.\n请先解压整个 ZIP 压缩包，再从解压出的文件夹中启动。",
                L"TFRecord Studio", MB_ICONERROR);
    return 1;
}
