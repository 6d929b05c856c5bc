#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "tui/term/terminal.h"

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
static const int notices[] = {SIGWINCH, SIGCONT, SIGTSTP, SIGCHLD};
static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

static volatile sig_atomic_t ending, resized, stopping, woken;
static struct sigaction earlier[NSIG];
static struct termios shell_modes;
static const char *farewell_bytes;

static void note(int number)
{
    if (number == SIGWINCH || number == SIGCONT)
        resized = 1;
    else if (number == SIGTSTP)
        stopping = 1;
    else if (number == SIGCHLD)
        woken = 1;
    else
        ending = 1;
}

static void crash(int number)
{
    ui_terminal_send(farewell_bytes, strlen(farewell_bytes));
    tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

/* A NULL handler puts the earlier ones back. */
static void handle(const int *numbers, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < count; i++) {
        struct sigaction *kept = &earlier[numbers[i]];
        sigaction(numbers[i], handler ? &action : kept, handler ? kept : NULL);
    }
}

void ui_signals_catch(const char *farewell)
{
    farewell_bytes = farewell;
    tcgetattr(STDIN_FILENO, &shell_modes);
    handle(endings, DS_COUNT(endings), note);
    handle(notices, DS_COUNT(notices), note);
    handle(crashes, DS_COUNT(crashes), crash);
}

void ui_signals_release(void)
{
    handle(endings, DS_COUNT(endings), NULL);
    handle(notices, DS_COUNT(notices), NULL);
    handle(crashes, DS_COUNT(crashes), NULL);
}

int ui_signals_wait(double seconds)
{
    /* Signals are held from the look at the flags until ppoll, so that none slips in between. */
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    struct timespec limit = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    if (!ending && !resized && !stopping && !woken)
        ppoll(&input, 1, &limit, &usual);
    int waiting = 0, news = input.revents ? SIGIO : 0;
    if (ending || (input.revents && (ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || !waiting)))
        news = SIGHUP;
    else if (stopping || resized)
        news = stopping ? SIGTSTP : SIGWINCH;
    stopping = resized = woken = 0;
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return news;
}

void ui_signals_stop_group(void)
{
    struct sigaction stop = {.sa_handler = SIG_DFL}, ours;
    sigaction(SIGTSTP, &stop, &ours);
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
