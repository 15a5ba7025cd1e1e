/* Lazuli has a function of this name inside it, which a static link must not see. */
int error_new(void);

int error_new(void)
{
    return 0;
}
