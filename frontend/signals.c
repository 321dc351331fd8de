#include "signals.h"

#include <signal.h>
#include <stddef.h>

void handle_stop_signals(void (*handler)(int)) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof stopping[0]; i++) {
        if (signal(stopping[i], handler) == SIG_IGN)
            signal(stopping[i], SIG_IGN);
    }
}

void ignore_write_signals(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}
