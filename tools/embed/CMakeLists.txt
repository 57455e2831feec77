ombre_tool(embed ombre_syntax)
