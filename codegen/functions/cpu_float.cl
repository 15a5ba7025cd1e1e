/* Templates that stand in for built-ins on float, in the CPU kernel form. */
