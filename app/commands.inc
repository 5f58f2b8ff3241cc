// Every command, in the order of help. LENSREF_COMMAND(Name) stands for `CommandType NameCommand()`.

// Render
LENSREF_COMMAND(Render)
LENSREF_COMMAND(Apply)

// Judge
LENSREF_COMMAND(Diff)

// GPUs
LENSREF_COMMAND(Parity)

// Guard

// Other engines

// Look up
LENSREF_COMMAND(Passes)
