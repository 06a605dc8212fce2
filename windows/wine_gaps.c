// Two parts of Windows that Wine 8 lacks, for .ci/windows. They are no part of the ZIP.
#include <windows.h>
#include <ntsecapi.h>

// As bcryptprimitives.dll, for wheels that were built with a recent Rust.
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, (ULONG)size);
}

// As Windows.UI.dll, for the colours that Qt asks of UISettings. An object is a pointer to its methods, of which the first
// three are IUnknown's and the next three IInspectable's.
typedef struct { BYTE alpha, red, green, blue; } Colour;
enum { BACKGROUND, FOREGROUND };

static HRESULT WINAPI query_interface(void *self, REFIID wanted, void **found) {
    *found = self;
    return S_OK;
}

static ULONG WINAPI count_references(void *self) {
    return 1;
}

static HRESULT WINAPI get_colour(void *self, int kind, Colour *colour) {
    Colour white = {255, 255, 255, 255}, black = {255, 0, 0, 0}, accent = {255, 0, 120, 215};
    *colour = kind == BACKGROUND ? white : kind == FOREGROUND ? black : accent;
    return S_OK;
}

static void *settings_methods[] = {query_interface, count_references, count_references, NULL, NULL, NULL, get_colour};
static void *settings = settings_methods;

static HRESULT WINAPI activate(void *self, void **instance) {
    *instance = &settings;
    return S_OK;
}

static void *factory_methods[] = {query_interface, count_references, count_references, NULL, NULL, NULL, activate};
static void *factory = factory_methods;

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(void *class_name, void **found) {
    *found = &factory;
    return S_OK;
}
