#include "platform/console.h"

#include <signal.h>
#include <unistd.h>

void vxl_handle_stop_signals(void (*handler)(int)) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof stopping[0]; i++) {
        if (signal(stopping[i], handler) == SIG_IGN)
            signal(stopping[i], SIG_IGN);
    }
}

void vxl_ignore_write_signals(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

bool vxl_stderr_is_terminal(void) {
    return isatty(STDERR_FILENO);
}
