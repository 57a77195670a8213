"""The process that compiles and runs models, so that a crash or an interrupt leaves the kernel alive."""
