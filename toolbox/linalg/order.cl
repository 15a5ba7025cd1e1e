/* Where each of m rows came from, found by undoing the exchanges. A pivot may be any number. */
kernel void lu_order(global int *orders, global const int *pivots, long count, int m, int steps)
{
    const long place = get_global_id(0);
    if (place >= count)
        return;
    global const int *own = pivots + place / m * steps;
    int row = place % m;
    for (int j = steps - 1; j >= 0; j--)
        row = row == j ? own[j] : row == own[j] ? j : row;
    orders[place] = row;
}
