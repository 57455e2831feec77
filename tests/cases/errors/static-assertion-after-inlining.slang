bool isPowerOfTwo(int n) { return (n & (n - 1)) == 0; }

[numthreads(1, 1, 1)]
void computeMain() { static_assert(isPowerOfTwo(6), "six is none"); } //! error six is none
