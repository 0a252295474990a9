enums: {colour: [red]}
