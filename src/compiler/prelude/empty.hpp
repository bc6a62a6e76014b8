// The source of a precompiled prelude: all that it holds comes from the command line.
