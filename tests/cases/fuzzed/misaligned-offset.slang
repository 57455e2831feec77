struct Row { [[vk::offset(6)]] float2 at; }
StructuredBuffer<Row> rows; //! error the offset of `at` must be a multiple of 4
void computeMain() {}
