implementing shapes;

public struct Square : IShape
{
    public float side;
    private float scale = 1;
    public float area() { return side * side * scale; }
}
