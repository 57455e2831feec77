void computeMain()
{
    var x = diffPair(1.0);
    bwd_diff(makeTuple)(x, 1.0); //! error `makeTuple` has no derivative for these arguments
}
