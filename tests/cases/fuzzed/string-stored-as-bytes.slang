// A string has no bytes to store.
RWByteAddressBuffer bytes;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    bytes.Store(4, "text"); //! error
}
