enum {
    ROUNDS = 3
};

static const double rate = 0.3;
static lz_array table;

static lz_array wave_at(lz_array time)
{
    return lz_sin(time);
}

static void solve(lz_context *context)
{
    lz_scope scope = lz_enter(context);
    lz_eval(lz_ones(context, LZ_FLOAT32, LZ_SHAPE(6)));
    lz_leave(scope);
}

static void warm_up(lz_context *context)
{
    solve(context);
}

static void page_prepare(void)
{
    table = x;
}
