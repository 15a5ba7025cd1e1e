/* Schedules: their printed form, their macros, their conditions, and how a tuning picks one. */
#include "jit/ir/tuning.h"
#include "tests/helpers/support_ir.h"

static schedule product(int rows)
{
    schedule s = {0};
    schedule_set(&s, (choice){CHOICE_STAGE, .on = ON_LEFT});
    schedule_set(&s, (choice){CHOICE_SPLIT, .on = ON_DEPTH});
    schedule_set(&s, (choice){CHOICE_TILE, .on = ON_COLUMNS, .amounts = {64, 0, 4}});
    schedule_set(&s, (choice){CHOICE_TILE, .on = ON_ROWS, .amounts = {(uint16_t)rows, 32, 8}});
    return s;
}

static void assert_written(void (*write)(text *, const schedule *), const schedule *s,
                           const char *expected)
{
    text out = {0};
    write(&out, s);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

TEST(a_schedule_prints_and_defines_its_choices)
{
    schedule s = product(128);
    schedule_set(&s, (choice){CHOICE_SPLIT, SPLIT_TURNS, .on = ON_SPACE + 1});
    assert_written(schedule_print, &s,
                   "tile rows by 128, 32 for a warp, 8 in registers; "
                   "tile columns by 64, 4 in registers; split depth into ranges; stage left; "
                   "split loop 1 into alternating trips");
    assert_written(schedule_define, &s,
                   "#define TILE_ROWS 128\n#define TILE_ROWS_WARP 32\n#define TILE_ROWS_ITEM 8\n"
                   "#define TILE_COLUMNS 64\n#define TILE_COLUMNS_ITEM 4\n"
                   "#define SPLIT_DEPTH 1\n#define STAGE_LEFT 1\n");
}

TEST(equal_schedules_have_equal_bytes_however_they_were_made)
{
    schedule direct = product(128), edited = product(64);
    schedule_set(&edited, (choice){CHOICE_GROUP, .amounts = {256}});
    schedule_set(&edited, *schedule_find(&direct, CHOICE_TILE, ON_ROWS));
    schedule_drop(&edited, CHOICE_GROUP, ON_KERNEL);
    assert_memory_equal(&direct, &edited, sizeof direct);
}

static bool is_legal(choice added, const ir_target *target)
{
    schedule s = product(128);
    schedule_set(&s, added);
    return !schedule_illegal(&s, target->limits, NULL, 0);
}

TEST(a_choice_needs_its_target_and_its_condition)
{
    choice cores = {CHOICE_TENSOR_CORES, .amounts = {16, 8, 16}};
    assert_true(is_legal(cores, &gpu_target));
    assert_false(is_legal(cores, &cpu_target));
    assert_false(is_legal((choice){CHOICE_TILE, .on = ON_ROWS, .amounts = {48, 32}}, &gpu_target));
    assert_false(is_legal((choice){CHOICE_GROUP, .amounts = {2048}}, &gpu_target));
    assert_false(is_legal((choice){CHOICE_STAGE, .on = ON_ROWS}, &gpu_target));
    assert_false(is_legal((choice){CHOICE_STREAM, .on = ON_SPACE}, &cpu_target));
}

TEST(a_tuning_picks_only_what_is_offered)
{
    const schedule rivals[] = {product(128), product(64), product(128), product(32)};
    text offers = {0};
    tuning survey = {"", &offers, "kernel", 0};
    assert_false(tuning_pick(&survey, rivals, 1).is_tuned);
    assert_false(tuning_pick(&survey, rivals, 4).is_tuned);
    const char *second = strchr(text_string(&offers), '\n') + 1;
    assert_memory_equal(second, "kernel 1: tile rows by 32,", 26);

    tuning t = {second, NULL, "kernel", 0};
    assert_false(tuning_pick(&t, rivals, 4).is_tuned);
    schedule picked = tuning_pick(&t, rivals, 4);
    assert_true(picked.is_tuned);
    assert_int_equal(schedule_amount(&picked, CHOICE_TILE, ON_ROWS, 0), 32);
    t.offer_count = 1;
    assert_false(tuning_pick(&t, rivals, 3).is_tuned);
    text_free(&offers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(a_schedule_prints_and_defines_its_choices),
        WITHOUT_DEVICE(equal_schedules_have_equal_bytes_however_they_were_made),
        WITHOUT_DEVICE(a_choice_needs_its_target_and_its_condition),
        WITHOUT_DEVICE(a_tuning_picks_only_what_is_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
