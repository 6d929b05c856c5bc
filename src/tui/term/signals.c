/* Signals become flags, which the wait for input reports. A crash first gives the shell its screen back. */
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

static void handle(const int *numbers, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < count; i++)
        sigaction(numbers[i], &action, &earlier[numbers[i]]);
}

static void restore(const int *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sigaction(numbers[i], &earlier[numbers[i]], NULL);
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
    restore(endings, DS_COUNT(endings));
    restore(notices, DS_COUNT(notices));
    restore(crashes, DS_COUNT(crashes));
}

/* A terminal that has gone is readable, but has nothing to read. */
static bool has_hung_up(void)
{
    int waiting = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || !waiting;
}

static int most_urgent(bool is_readable)
{
    if (ending || (is_readable && has_hung_up()))
        return SIGHUP;
    if (stopping)
        return SIGTSTP;
    if (resized)
        return SIGWINCH;
    return is_readable ? SIGIO : 0;
}

int ui_signals_wait(double seconds)
{
    /* Signals are held from the look at the flags until ppoll, so that none slips in between. */
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);

    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    time_t whole = (time_t)seconds;
    struct timespec limit = {whole, (long)((seconds - (double)whole) * 1e9)};
    if (!ending && !resized && !stopping && !woken)
        ppoll(&input, 1, &limit, &usual);

    int news = most_urgent(input.revents != 0);
    stopping = 0;
    resized = 0;
    woken = 0;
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
