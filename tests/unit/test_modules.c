/* Loading a module in a process that forks. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"
#include "codecs/module.h"

static void *load(void *unused)
{
    (void)unused;
    hp_error error;
    return (void *)hp_module_load("slow", "this test", &error);
}

TEST(a_child_that_is_forked_while_a_module_loads_gets_all_of_it)
{
    sigset_t begun;
    sigemptyset(&begun);
    sigaddset(&begun, SIGUSR1);
    assert_int_equal(pthread_sigmask(SIG_BLOCK, &begun, NULL), 0);
    pthread_t loader;
    assert_int_equal(pthread_create(&loader, NULL, load, NULL), 0);
    assert_int_equal(sigtimedwait(&begun, NULL, &(struct timespec){.tv_sec = 60}), SIGUSR1);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const bool *ready = load(NULL);
        _exit(!ready || !*ready);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(pthread_join(loader, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_is_forked_while_a_module_loads_gets_all_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
