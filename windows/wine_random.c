// bcryptprimitives.dll, which Windows has and Wine 8 lacks. Wheels that were built with a recent Rust need its one function.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, (ULONG)size);
}
