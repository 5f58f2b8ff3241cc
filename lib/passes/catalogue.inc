// Every pass, in the order of the manual. LENSREF_PASS(Name) stands for `PassType NamePass()`.

// The defaults

// Depth of field

// Motion blur

// Reprojection

// Filters

// Glare

// Lens
LENSREF_PASS(Vignette)

// Display
LENSREF_PASS(Tonemap)
