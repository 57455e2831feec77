import counter;

typedef float Real;
static int imported = next();
